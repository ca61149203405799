"""Everything that talks to MLflow. Only `record` is imported by flows; the rest runs in a child process."""
