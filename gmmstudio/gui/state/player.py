"""The position on the timeline, and the clock that moves it."""

import math

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from gmmstudio.gui.state.session import Session

SPEEDS = {"¼×": 1.0, "½×": 2.0, "1×": 4.0, "2×": 8.0, "5×": 20.0, "Max": math.inf}  # iterations/s
NORMAL_SPEED = "1×"

_HALF_STEP_SLOWING = 8  # at normal speed, each half step then takes a second
_GLIDE_SPEED = 1.0  # iterations a second, when a single half step is animated
_FRAME_MS = 14  # a little under one frame at 60 Hz
_LONGEST_FRAME_MS = 100  # so that playback does not jump after a stall


class Player(QObject):
    """Plays back the timeline that the worker fills. `position` is a fractional iteration."""

    moved = Signal()
    toggled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.position = 0.0
        self.speed = SPEEDS[NORMAL_SPEED]
        self.autoplay = True  # whether a new plain run plays without being asked
        self._session = session
        self._unstepped = False
        self._goal: float | None = None  # an iteration to show as soon as it has arrived
        self._next_goal: float | None = None  # the same, for the next run
        self._glide_to: float | None = None
        self._was_in_halves = False
        self._clock = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._elapsed = QElapsedTimer()
        session.began.connect(self._begin)
        session.stepped.connect(self._move_to_goal)
        session.edited.connect(self._follow_half_steps)

    @property
    def playing(self) -> bool:
        """Whether playback is running. Animating a single half step does not count."""
        return self._clock.isActive() and self._glide_to is None

    @property
    def last(self) -> int:
        """The last iteration that has arrived."""
        return max(len(self._session.fit.timeline) - 1, 0) if self._session.fit else 0

    @property
    def iteration(self) -> int:
        """The whole iteration nearest to the position."""
        return round(self.position)

    @property
    def in_halves(self) -> bool:
        """Whether the E-step and the M-step are shown separately."""
        document = self._session.history.present
        return bool(document and document.view.half_steps)

    @property
    def half_step(self) -> float:
        """The iteration, or half iteration, that the position is at or moving to."""
        if not self.in_halves:
            return self.iteration
        return math.ceil(2 * self.position) / 2 if self._glide_to is None else self._glide_to

    @property
    def paused_by_user(self) -> bool:
        """Whether a new run should wait: the user is arranging its start, or stepping by hand."""
        return not self.playing and (self.in_halves or (self.position == 0 and self.last > 0))

    @property
    def before_first_e_step(self) -> bool:
        """Whether the start is shown on grey points, for a view that asks for that."""
        return self._unstepped and self._has_grey_start

    @property
    def _has_grey_start(self) -> bool:
        document = self._session.history.present
        return bool(document and document.view.grey_start and self.in_halves and not self.position)

    def _set_unstepped(self, unstepped: bool) -> None:
        self._unstepped = unstepped
        self.moved.emit()

    def open_at(self, iteration: float | None) -> None:
        """Make the next run open paused at this iteration. None restores the default."""
        self._next_goal = iteration

    def play(self) -> None:
        """Play from the position, or from the start if the run has been played to its end."""
        self._goal = self._glide_to = None
        if self.position >= self.last and not self._session.busy:
            self._move(0)
        self._elapsed.start()
        self._clock.start()
        self.toggled.emit()

    def pause(self) -> None:
        """Stop playback at `half_step`."""
        self.seek(self.half_step)

    def toggle(self) -> None:
        """Pause if playing, and otherwise play."""
        if self.playing:
            self.pause()
        else:
            self.play()

    def seek(self, iteration: float) -> None:
        """Pause and go to an iteration, clamped to those that have arrived."""
        self._goal = self._glide_to = None
        self._clock.stop()
        self._session.pace(ahead=False)
        self._move(iteration)
        self.toggled.emit()

    def step(self, by: int) -> None:
        """Move by so many iterations, or in half steps animate so many halves."""
        if not self.in_halves:
            self.seek((math.floor if by > 0 else math.ceil)(self.position) + by)
            return
        if self._has_grey_start and (by < 0 or self._unstepped):
            self.pause()
            self._set_unstepped(by < 0)
            return
        self.pause()
        self._glide_to = min(max(self.position + by / 2, 0), self.last)
        self._elapsed.start()
        self._clock.start()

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
        self.seek(self.last if fit and fit.result else 0)
        self._set_unstepped(True)
        if not (fit and fit.run):
            return
        goal, self._next_goal = self._next_goal, None
        # A plain run plays from its start. After a search, go straight to the result.
        if goal is None and fit.run.fit.solution is None and not fit.result:
            if self.autoplay and not self.in_halves:
                self.play()
        else:
            self._goal = math.inf if goal is None else goal
            self._move_to_goal()

    def _follow_half_steps(self) -> None:
        """Rewind if half steps are turned on at the end of a run; round if turned off."""
        just_chosen, self._was_in_halves = self.in_halves > self._was_in_halves, self.in_halves
        if just_chosen and self.position >= self.last:
            self.seek(0)
        if self.position % 1 and not (self.playing or self.in_halves):
            self.pause()

    def _move_to_goal(self) -> None:
        if self._goal is not None:
            self._move(self._goal)

    def _tick(self) -> None:
        seconds = min(max(self._elapsed.restart(), 1), _LONGEST_FRAME_MS) / 1000
        if self._glide_to is not None:
            remaining = self._glide_to - self.position
            if abs(remaining) <= _GLIDE_SPEED * seconds:
                self.pause()
            else:
                self._move(self.position + math.copysign(_GLIDE_SPEED * seconds, remaining))
            return
        slowing = _HALF_STEP_SLOWING if self.in_halves else 1
        self._move(self.position + self.speed * seconds / slowing)
        self._session.pace(ahead=self.last - self.position > self.speed)
        if self.position >= self.last and not self._session.busy:
            self.pause()

    def _move(self, position: float) -> None:
        position = float(min(max(position, 0), self.last))
        if position != self.position:
            self.position = position
            self._unstepped &= not position
            self.moved.emit()
