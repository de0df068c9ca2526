"""What makes the apps one program: settings, URLs, the server, jobs and backups."""
