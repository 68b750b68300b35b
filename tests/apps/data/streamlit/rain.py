import streamlit as st

st.title("Rainfall")
station = st.text_input("Station name", "Lisbon")
month = st.selectbox("Month", ["January", "February", "March"])
days = st.slider("Days", 1, 30, 7)
st.write(f"Rain in {station} in {month} over {days} days")
readings = {"mm": [day * 7 % 11 for day in range(days)]}
st.metric("Total", f"{sum(readings['mm'])} mm", "3 mm")
if st.checkbox("Show the table"):
    st.subheader("Every reading")
    st.dataframe(readings)
chart, notes = st.tabs(["Chart", "Notes"])
chart.bar_chart(readings)
notes.write("Measured at noon")
if st.button("Recalculate"):
    st.toast("Recalculated")
