"""The command line: argument parsing, a module for each command, and all console output."""
