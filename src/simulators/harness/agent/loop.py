"""The agent loop. It owns sequencing and cancellation."""

from _thread import allocate_lock
from collections.abc import Sequence
from itertools import count
from typing import Generic

from simulators.conversation import Message, Reply, Returns
from simulators.harness.agent.dialect import Dialect, UseT
from simulators.harness.agent.endings import Ended, Ending, Overruled, TurnOver
from simulators.harness.agent.tool_use import Rejected
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.system import parallel
from simulators.harness.system.cancel import Interrupted
from simulators.history import Recall


class Agent(Generic[UseT]):
    """`run_turn` blocks its own thread, while `steer` and the runtime's `cancel` can come from any other."""

    def __init__(self, dialect: Dialect[UseT]) -> None:
        self._dialect = dialect
        self._runtime = dialect.runtime
        self._cancel = dialect.runtime.cancel
        self._lock = allocate_lock()
        self._recall = Recall()
        self._steering: list[Message] | None = None
        self._exchange: Exchange | None = None
        self._uses: list[UseT] = []
        self._unreported: list[UseT] = []

    def steer(self, message: Message) -> bool:
        """Add a message to the running turn; False when there is none."""
        with self._lock:
            if self._steering is not None:
                self._steering.append(message)
            return self._steering is not None

    def run_turn(self, prompt: Message) -> Ending:
        self._steering, self._exchange, self._uses, self._unreported = [], None, [], []
        try:
            self._dialect.accept(prompt)
            return self._take_steps()
        except TurnOver as over:
            return over.ending
        except Interrupted:
            self._dialect.on_interrupt(self._exchange, self._uses, self._unreported)
            return Ending(Ended.INTERRUPTED)
        finally:
            with self._lock:
                self._steering = None

    def _take_steps(self) -> Ending:
        for _ in range(self._runtime.max_steps):
            reply, exchange = self._ask_model()
            self._dialect.on_reply(reply)
            self._runtime.console.reached("reply")
            if reply.calls:
                self._run_calls(reply, exchange)
            elif not self._dialect.on_stop(reply):
                return Ending(Ended.COMPLETED)
            self._take_steering()
        return Ending(
            Ended.STEP_LIMIT,
            f"sim: the turn has not ended after {self._runtime.max_steps} steps. "
            "If that is meant, raise `harness.max_steps` in the scenario, or SIM_MAX_STEPS.",
        )

    def _take_steering(self) -> None:
        with self._lock:
            messages, self._steering = self._steering or [], []
        for message in messages:
            self._dialect.accept_steering(message)

    def _ask_model(self) -> tuple[Reply, Exchange | None]:
        """The reply, and the exchange that brought it, unless the dialect made it up."""
        model = self._dialect.model
        for attempt in count(1):
            self._cancel.check()
            request = self._dialect.request(attempt)
            if isinstance(request, Reply):
                return request, None
            self._exchange = exchange = Exchange(model, request._replace(recall=self._recall))
            outcome = self._receive(exchange, attempt)
            self._exchange = None
            if isinstance(outcome, Reply):
                return outcome, exchange
            model.back_off(outcome, self._cancel)
        raise AssertionError

    def _receive(self, exchange: Exchange, attempt: int) -> Reply | float:
        try:
            return self._read_stream(exchange, attempt)
        except Overruled as overruled:
            return overruled.instead(exchange)

    def _read_stream(self, exchange: Exchange, attempt: int) -> Reply | float:
        try:
            for event in exchange.events(self._cancel):
                self._dialect.on_event(event, exchange)
        except ModelError as error:
            if (outcome := self._dialect.on_failure(error, exchange, attempt)) is None:
                raise TurnOver(Ended.FAILED, str(error), error) from None
            return outcome
        return exchange.reply

    def _run_calls(self, reply: Reply, exchange: Exchange | None) -> None:
        self._uses = uses = [self._dialect.use(call) for call in reply.calls]
        self._unreported = list(uses)
        scripted: dict[UseT, Returns] = {}
        if exchange:
            scripted = {use: Returns.of(given) for use, given in zip(uses, exchange.returns, strict=False) if given}
            for use, is_vouched in zip(uses, self._dialect.model.vouched(reply.calls, exchange.headers), strict=True):
                use.dry |= not is_vouched
        for batch in self._dialect.batches(uses):
            self._run_batch(batch, scripted)
        self._uses = []
        if (seconds := self._dialect.on_results(uses)) is not None:
            self._dialect.model.back_off(seconds, self._cancel)
        self._runtime.console.reached("tool")

    def _run_batch(self, batch: Sequence[UseT], scripted: dict[UseT, Returns]) -> None:
        """Only the tools themselves run together. All else goes in call order, so that the output never varies."""
        rejections = {use: rejection for use in batch if (rejection := self._admit(use))}

        def perform(use: UseT) -> None:
            if use not in rejections and not use.dry:
                use.run()

        for use, _ in parallel.each(perform, batch, self._dialect.overtake_after):
            self._settle(use, rejection := rejections.get(use), scripted.get(use))
            last = self._follow_tail_calls(use)
            self._unreported.remove(use)
            self._record(use, rejection)
            last.report()

    def _admit(self, use: UseT) -> Rejected | None:
        self._cancel.check()
        if not (rejection := self._vet(use)):
            use.begin()
        return rejection

    def _vet(self, use: UseT) -> Rejected | None:
        try:
            use.check()
            use.before()
            use.permit()
        except Rejected as rejection:
            return rejection
        return None

    def _settle(self, use: UseT, rejection: Rejected | None, scripted: Returns | None) -> None:
        if rejection:
            use.output, use.is_error = str(rejection), True
            use.reject(rejection)
            return
        if use.dry or scripted:
            use.simulate(scripted or Returns())
        use.after()

    def _follow_tail_calls(self, use: UseT) -> UseT:
        """Gives the last of the chain, which is not yet reported. The journal knows them all as the one call."""
        last = use
        for _ in range(self._runtime.max_steps):
            if (call := last.tail_call) is None:
                break
            last.report()
            last = self._dialect.tail_use(call)
            last.dry = use.dry
            last.stand_in_for(use)
            if not (rejection := self._vet(last)) and not last.dry:
                last.run()
            self._settle(last, rejection, None)
            use.adopt(last)
            use.changed += last.changed
        return last

    def _record(self, use: UseT, rejection: Rejected | None) -> None:
        call = use.call
        denied_by = rejection.denied_by if rejection else ""
        self._runtime.recorder.write(
            "tool",
            {
                "id": call.id,
                "name": use.full_name,
                "args": {"input": call.arguments} if call.freeform and not use.args else use.args,
                "denied": bool(denied_by),
                "denied_by": denied_by,
                "executed": not (rejection or use.dry),
                "output": use.output,
                "is_error": use.is_error,
                "exit": use.exit,
                "changed": use.changed,
            },
        )
