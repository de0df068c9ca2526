SESSION_CONFIGS = [{"name": "rating", "app_sequence": ["rating"], "num_demo_participants": 1}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
PARTICIPANT_FIELDS = ["plan"]
LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "USD"
USE_POINTS = False
SECRET_KEY = "benchmark"
