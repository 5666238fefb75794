"""The service: a sorting thread for each profile, and a timetable that retrains them."""
