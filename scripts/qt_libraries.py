"""Install the system libraries that Qt lacks. Run by itself, it does so only if Qt cannot even draw off screen."""

import os
import shutil
import subprocess
import sys

from headrace_studio.system import debian_package, installation_advice, missing_libraries


def install_missing() -> None:
    """It exits, saying what to install, if any are missing still."""
    if sys.platform != "linux" or not (missing := missing_libraries()):
        return
    sudo = ["sudo"] if os.geteuid() else []
    if all(map(shutil.which, [*sudo, "apt-get"])):
        packages = sorted(set(map(debian_package, missing)))
        print(f"Qt needs {', '.join(packages)}. Installing{', which may ask for your password' if sudo else ''}.")
        sys.stdout.flush()
        subprocess.run([*sudo, "apt-get", "update", "-qq"])
        subprocess.run([*sudo, "apt-get", "install", "--yes", "--no-install-recommends", *packages])
    if missing := missing_libraries():
        sys.exit(installation_advice(missing))


if __name__ == "__main__":
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError:
        install_missing()
