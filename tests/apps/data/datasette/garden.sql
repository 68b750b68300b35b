create table birds (id integer primary key, name text, colour text, seen date);
with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 200)
insert into birds
select n, 'Bird ' || n, case n % 4 when 0 then 'red' when 1 then 'brown' else 'grey' end, date('2031-01-01', n || ' days')
from numbers;
