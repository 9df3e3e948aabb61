"""The position on the timeline, and the clock that moves it."""

import math

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from gmmstudio.gui.session import Session

# In iterations a second.
SPEEDS = {"¼×": 1.0, "½×": 2.0, "1×": 4.0, "2×": 8.0, "5×": 20.0, "Max": math.inf}
NORMAL_SPEED = "1×"

_FRAME_MS = 14
_LONGEST_FRAME_MS = 100


class Player(QObject):
    """The worker runs ahead and fills the timeline; this plays it back at a pace to watch."""

    moved = Signal()
    toggled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.position = 0.0
        self.speed = SPEEDS[NORMAL_SPEED]
        self._session = session
        self._goal: float | None = None  # an iteration to show as soon as it has arrived
        self._next_goal: int | None = None  # the same, for the next run
        self._clock = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._elapsed = QElapsedTimer()
        session.began.connect(self._begin)
        session.stepped.connect(self._chase)

    @property
    def playing(self) -> bool:
        return self._clock.isActive()

    @property
    def last(self) -> int:
        return max(len(self._session.fit.moments) - 1, 0) if self._session.fit else 0

    @property
    def iteration(self) -> int:
        return round(self.position)

    def open_at(self, iteration: int | None) -> None:
        self._next_goal = iteration

    def play(self) -> None:
        self._goal = None
        if self.position >= self.last and not self._session.busy:
            self._move(0)
        self._elapsed.start()
        self._clock.start()
        self.toggled.emit()

    def pause(self) -> None:
        self.seek(self.iteration)

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def seek(self, iteration: int) -> None:
        self._goal = None
        self._clock.stop()
        self._session.pace(ahead=False)
        self._move(iteration)
        self.toggled.emit()

    def step(self, by: int) -> None:
        self.seek((math.floor if by > 0 else math.ceil)(self.position) + by)

    def stop(self) -> None:
        """While EM is running, end it. Afterwards, rewind."""
        if self._session.busy:
            self.open_at(self.last if self._session.fit and self._session.fit.run else None)
            self.pause()
            self._session.stop()
        else:
            self.seek(0)

    def _begin(self) -> None:
        fit = self._session.fit
        self.seek(0)
        if not (fit and fit.run):
            return
        goal, self._next_goal = self._next_goal, None
        # A plain run is there to be watched. Of a search, the user wants the answer.
        if goal is None and fit.run.solution is None and not fit.result:
            self.play()
        else:
            self._goal = math.inf if goal is None else goal
            self._chase()

    def _chase(self) -> None:
        if self._goal is not None:
            self._move(self._goal)

    def _tick(self) -> None:
        seconds = min(max(self._elapsed.restart(), 1), _LONGEST_FRAME_MS) / 1000
        self._move(self.position + self.speed * seconds)
        self._session.pace(ahead=self.last - self.position > self.speed)
        if self.position >= self.last and not self._session.busy:
            self.pause()

    def _move(self, position: float) -> None:
        position = float(min(max(position, 0), self.last))
        if position != self.position:
            self.position = position
            self.moved.emit()
