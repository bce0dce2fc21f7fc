"""Reads the two features and the label from a teacher's CSV file or workbook."""
