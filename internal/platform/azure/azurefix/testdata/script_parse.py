"""Has azure-cli parse the command lines on standard input, one JSON list each, and run none."""
import json
import socket
import sys

import azure.cli.core.util
from azure.cli.core import get_default_cli
from knack.events import EVENT_INVOKER_POST_PARSE_ARGS


class Parsed(BaseException):
    pass


def stop(*_, **__):
    raise Parsed


def offline(*_):
    raise OSError("this test is offline")


socket.getaddrinfo = socket.socket.connect = offline
azure.cli.core.util.handle_version_update = lambda: None  # it would look for a newer release
for line in sys.stdin:
    cli = get_default_cli()
    cli.register_event(EVENT_INVOKER_POST_PARSE_ARGS, stop)
    try:
        cli.invoke(json.loads(line))
    except Parsed:
        continue
    except SystemExit:
        pass
    print("rejected:", line.strip())
