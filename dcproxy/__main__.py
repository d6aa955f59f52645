"""`python -m dcproxy`."""

from dcproxy.cli import main

if __name__ == "__main__":
    main()
