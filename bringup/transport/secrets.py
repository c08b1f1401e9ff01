"""Where passwords come from, and where they must not go."""

import os

PASSWORD_VARIABLE = "BRINGUP_PASSWORD"
SUDO_PASSWORD_VARIABLE = "BRINGUP_SUDO_PASSWORD"


def environment_without_secrets() -> dict[str, str]:
    secret = (PASSWORD_VARIABLE, SUDO_PASSWORD_VARIABLE)
    return {name: value for name, value in os.environ.items() if name not in secret}
