"""Runs an SSH ProxyCommand, and holds its traffic back by 25 ms each way."""

import os
import queue
import subprocess
import sys
import threading
import time

DELAY_SECONDS = 0.025


def relay(source: int, sink: int) -> None:
    chunks: queue.SimpleQueue = queue.SimpleQueue()

    def read() -> None:
        while True:
            chunk = os.read(source, 1 << 20)
            chunks.put((time.monotonic() + DELAY_SECONDS, chunk))
            if not chunk:
                return

    threading.Thread(target=read, daemon=True).start()
    with open(sink, "wb") as output:
        while (arrival := chunks.get())[1]:
            time.sleep(max(0, arrival[0] - time.monotonic()))
            output.write(arrival[1])
            output.flush()


if __name__ == "__main__":
    proxy = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    threading.Thread(target=relay, args=(0, proxy.stdin.fileno()), daemon=True).start()
    relay(proxy.stdout.fileno(), 1)
