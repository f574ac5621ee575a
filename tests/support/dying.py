"""Runs copperhead and strikes it at a chosen step: `python dying.py FAULT STEP LOG WORDS...`.

A step is a file being opened for a change, renamed or removed in the project, or a program being started.
FAULT is a signal's name, or ENOSPC for a disk that is full from that step on. LOG lists the steps.
"""

import errno
import os
import signal
import sys
from itertools import count

from copperhead.cli import main


def strike_at(fault, chosen, log):
    steps, project = count(1), os.getcwd()
    log = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)

    def watch(event, arguments):
        opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        in_project = (opens or event in ("os.rename", "os.remove")) and str(arguments[0]).startswith(project)
        if not in_project and event != "subprocess.Popen":
            return
        step = next(steps)
        what = arguments[0] if in_project else " ".join(map(str, arguments[1][:4]))
        os.write(log, f"{event} {str(what).removeprefix(project)}\n".encode())
        if fault != "ENOSPC" and step == chosen:
            os.kill(os.getpid(), signal.Signals[fault])
        elif fault == "ENOSPC" and step >= chosen and opens and not str(what).endswith("lock"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(what))

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    sys.addaudithook(watch)


if __name__ == "__main__":
    strike_at(sys.argv[1], int(sys.argv[2]), sys.argv[3])
    main(sys.argv[4:], prog_name="copperhead")
