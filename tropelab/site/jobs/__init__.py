"""Background work. A job's state lives in the database, and a Celery message only points at it."""
