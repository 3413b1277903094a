"""The entry point of `python -m predictive`."""

from predictive.cli import run_script

if __name__ == "__main__":
    run_script()
