"""A driver that rolls straight ahead and, on tick 3, does what its argument says."""

import ctypes
import json
import os
import subprocess
import sys
import time

habit = sys.argv[1] if len(sys.argv) > 1 else ""


def trouble() -> None:
    if habit.startswith("family"):
        # The child inherits the file, which nobody else can have alone until both have ended.
        with open("held", "w") as held:
            sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
            subprocess.Popen(sleep, stdout=held, creationflags=0x8)  # DETACHED_PROCESS
        open("ready", "w").close()
    if habit.endswith("hang"):
        time.sleep(600)
    elif habit == "crash":
        ctypes.windll.kernel32.ExitProcess(0xC0000005)
    elif habit == "exit":
        print("no such file: lines.dat", file=sys.stderr, flush=True)
        os._exit(3)
    elif habit == "garbage":
        print("hello", flush=True)


speed = 20.0
for line in sys.stdin:
    message = json.loads(line)
    tick = message["tick"]
    speed = (message.get("params") or {}).get("speed", speed)
    if tick == 3:
        trouble()
    reply = {"protocol": 1} if tick < 0 else {"alpha_rad": 0, "vc_fps": speed}
    print(json.dumps({"tick": tick, **reply}), flush=True)
