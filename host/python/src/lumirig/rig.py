"""One rig of a daemon. Each call queues a job and waits for its end."""

import logging
import os
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from ._http import Endpoint
from .errors import JobFailed, LumirigError, Refused, Stopped
from .records import Board, Game, Hint, Job, Lights, Move, RigStatus, parse

REMEMBERED_JOBS = 100
ROUTES_THAT_MOVE_NOTHING = ("looks", "recordings")


class Rig:
    """Plays and watches one rig. `Client.rig` makes it.

    A job that does not succeed raises `JobFailed`. Every job is attached to this process, so the
    daemon cancels it and brakes the stage if the process dies.
    """

    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self._endpoint = endpoint
        self.name = name
        self.jobs: deque[Job] = deque(maxlen=REMEMBERED_JOBS)
        """The latest jobs of this object, oldest first."""
        self.has_moved = False
        """Whether it has queued a job that may move the stage. From then on it heeds a halt."""
        self.on_ask: Callable[[Job, str], None] = _log_request
        """Is told what a job needs a person to do. It must return within a second or two, because
        the daemon cancels the job of a client that falls silent."""

    def __repr__(self) -> str:
        return f"<Rig {self.name} at {self._endpoint.url}>"

    def start(
        self, level: int | None = None, state: str | None = None, history: Sequence[int] = ()
    ) -> None:
        """Deals a fresh game: a scramble or, for Luminations, an exact state like `1:2031`.

        `history` is the corners that were up before that state's, oldest first.
        """
        self.run("games", {"level": level, "state": state, "history": list(history)})

    def tilt(self, corner: int, *more: int) -> Lights:
        """Raises each corner in turn, and returns the lights that were seen after the last."""
        for each in (corner, *more):
            job = self.move({"tilt": each})
        return Lights(job.result["lights"])

    def press(self, row: int, column: int) -> Board:
        """Presses a cell of Alien Tiles or Lights On, counting from 1, and returns the board."""
        return _board(self.move({"press": [row, column]}))

    def move(self, move: Move) -> Job:
        """Makes one move on any device."""
        return self.run("moves", move)

    def look(self) -> Lights:
        """Reads the lights of a Luminations afresh."""
        result = self.run("looks").result
        if "lights" not in result:
            raise LumirigError(f"rig {self.name} has a board and no corners; use board()")
        return Lights(result["lights"])

    def board(self) -> Board:
        """Reads the board of Alien Tiles, Lights On or Saturn afresh."""
        job = self.run("looks")
        if "board" not in job.result:
            raise LumirigError(f"rig {self.name} has corners and no board; use look()")
        return _board(job)

    def game(self) -> Game:
        """The game so far, and whether a win has been seen."""
        return parse(Game, self._endpoint.get("/api/game", rig=self.name))

    def hint(self) -> Hint:
        """The best next move."""
        return parse(Hint, self._endpoint.get("/api/hint", rig=self.name))

    def solve(
        self, level: int | Literal["all"] | None = None, *, take_over: bool = False
    ) -> dict[str, Any]:
        """Has the rig win a new game, or with `take_over` the one that it is in.

        Returns what `lumirig run --json` prints.
        """
        return self.run("runs", {"level": level, "take_over": take_over}).result

    def test(
        self,
        *suites: str | os.PathLike[str],
        filters: Sequence[str] = (),
        tags: Sequence[str] = (),
        seed: int | None = None,
    ) -> dict[str, Any]:
        """Runs suite files, or the built-in suite. Returns what `lumirig test --json` prints."""
        files = [
            {"file": os.fspath(suite), "text": Path(suite).read_text(encoding="utf-8-sig")}
            for suite in suites
        ]
        body = {"suites": files, "filters": filters, "tags": tags, "seed": seed}
        return self.run("tests", body).result

    def record(self, seconds: float) -> dict[str, Any]:
        """Watches for so many seconds of the rig's time, with the motors off.

        Returns what `lumirig record --json` prints.
        """
        return self.run("recordings", {"seconds": seconds}).result

    def status(self) -> RigStatus:
        """The rig, as the daemon last saw it."""
        rigs = self._endpoint.get("/api/status")["rigs"]
        for rig in rigs:
            if rig["name"] == self.name:
                return parse(RigStatus, rig)
        raise LumirigError(f"{self._endpoint.url} no longer has a rig named {self.name!r}")

    def run(self, route: str, body: Mapping[str, object] | None = None) -> Job:
        """Queues any job, like `run("calibrations")` for /api/calibrations, and waits for it."""
        if route not in ROUTES_THAT_MOVE_NOTHING:
            self._heed_halt()
        order = {**(body or {}), "rig": self.name}
        job = parse(Job, self._endpoint.post(f"/api/{route}", order, attached="true"))
        self.has_moved |= route not in ROUTES_THAT_MOVE_NOTHING
        try:
            job = self._await_end(job)
        except BaseException:
            # The daemon would notice our silence too, but the stage would move on until then.
            with suppress(LumirigError):
                job = parse(Job, self._endpoint.post(f"/api/jobs/{job.id}/cancel", {}))
            raise
        finally:
            self.jobs.append(job)
        if job.state != "succeeded":
            raise JobFailed(job)
        return job

    def _heed_halt(self) -> None:
        """Any job that moves clears a halt, so a script would undo a stop between two calls."""
        if self.has_moved and (why := self.status().halted):
            raise Stopped(f"rig {self.name} is not moved again, because {why}")

    def _await_end(self, job: Job) -> Job:
        latest_request = None
        while not job.is_over:
            try:
                news = self._endpoint.get(f"/api/jobs/{job.id}/news")
            except Refused as refusal:
                if refusal.status != 409:
                    raise
                # This process was suspended for so long that the daemon has given it up.
                job = parse(Job, self._endpoint.get(f"/api/jobs/{job.id}", wait=1))
                continue
            job = parse(Job, news["job"])
            if news["asks"] and news["asks"][0] != latest_request:
                latest_request = news["asks"][0]
                if request := self.status().asks:
                    self.on_ask(job, request)
        return job


def _board(job: Job) -> Board:
    rows: Board = job.result["board"]["rows"]
    return rows


def _log_request(job: Job, request: str) -> None:
    logging.getLogger("lumirig").warning("job %d asks: %s", job.id, request)
