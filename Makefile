BIN := target/release

.PHONY: run demo test test-agents test-apps test-explore test-portable fuzz lint lint-workflows browser release dist bench

# Judges the fixtures, or TARGET: a URL, a folder, or `-- COMMAND`. JOURNEY names a journey for it.
run: browser
ifdef TARGET
	@$(BIN)/crew qa $(if $(JOURNEY),--journey $(JOURNEY)) $(TARGET)
else
	@$(BIN)/crew qa fixtures/trips --journey fixtures/trips.journey
	@echo
	@$(BIN)/crew qa --journey fixtures/tally.journey -- fixtures/tally/tally
	@echo
	@echo "Now an app with a bug and no journey. This run is meant to fail."
	@$(BIN)/crew qa fixtures/split --explore --budget 10s; [ $$? = 1 ]
	@echo
	@echo "Now a twin of the first app with a regression. This run is meant to fail too."
	@$(BIN)/crew qa fixtures/trips-flawed --baseline fixtures/trips --journey fixtures/trips.journey --viewport mobile; [ $$? = 1 ]
endif

# One task through the crew, with a script in place of a model.
demo: browser
	@PATH="$(CURDIR)/$(BIN):$$PATH" scripts/demo

release:
	@scripts/install-missing build
	cargo build --release --locked

# Installs one only if the programs find none.
browser: release
	@scripts/install-missing browser

dist: release
	@rm -rf target/dist
	@scripts/dist

# Tests spend a third of their time waiting on a page or a program.
test: lint
	cargo test --locked --no-fail-fast -- --test-threads $$(($$(nproc) * 3 / 2))

# The fallback for systems other than Linux, on Linux: the fixtures, and a task through the crew.
test-portable:
	cargo clippy --locked --package crew-process --features portable -- -D warnings
	cargo test --locked --features crew-process/portable --test programs -- both_fixtures the_demo_shows each_console_block

# The property tests, with a new seed and many more cases. A failure prints its smallest input.
fuzz:
	PROPTEST_RNG_SEED=$$(date +%s) PROPTEST_CASES=$(or $(CASES),100000) cargo test --locked --lib

# The real Claude Code, Codex and Gemini CLI against mocks of their APIs, where only loopback can be reached.
test-agents: target/agents
	@scripts/install-missing agents
	cargo build --locked
	unshare --map-root-user --net sh -c 'ip link set lo up && exec env -i PATH="$$PATH" RECORD="$(RECORD)" node --test tests/agents/'

target/agents: tests/agents/package.json
	mkdir -p $@ && cp $< $@ && cd $@ && npm install --no-audit --no-fund --loglevel error
	@touch $@

# Real apps and component libraries, at pinned versions. ONLY names some of them.
test-apps: browser target/apps
	@node tests/apps/run.mjs $(ONLY)
	@node tests/apps/explore.mjs $(ONLY)

# Explores apps with planted faults, and their sound twins, and scores what is found.
test-explore: browser target/apps target/explore
	@node tests/explore/bundle.mjs
	@node tests/explore/score.mjs $(ONLY)

target/explore: tests/explore/package.json
	mkdir -p $@ && cp $< $@ && cd $@ && npm install --ignore-scripts --no-audit --no-fund --loglevel error
	@touch $@

target/apps: tests/apps/package.json tests/apps/requirements.txt
	@scripts/install-missing apps
	mkdir -p $@ && cp $< $@ && cd $@ && npm install --ignore-scripts --no-audit --no-fund --loglevel error
	python3 -m venv $@/python && $@/python/bin/pip install --quiet --requirement tests/apps/requirements.txt
	@touch $@

lint:
	@scripts/install-missing test
	@$(MAKE) --no-print-directory --silent node_modules
	cargo fmt --all --check
	cargo clippy --locked --all-targets -- -D warnings
	npm run --silent lint
	shellcheck .ci/run scripts/* fixtures/tally/tally fixtures/demo/agent tests/apps/browser

# It needs actionlint on PATH, which Debian does not package.
lint-workflows:
	actionlint

node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

# ONLY names some of the files in bench/, as in `make bench ONLY=browser`.
bench: release target/peers
	@scripts/install-missing bench
	cargo build --release --locked --example claims
	@node bench/run.mjs $(ONLY)

target/peers: bench/package.json
	@scripts/install-missing bench
	mkdir -p $@ && cp $< $@ && cd $@ && npm install --ignore-scripts --no-audit --no-fund --loglevel error
	python3 -m pip install --quiet --upgrade --target $@/python tui-test==0.1.1
	@touch $@
