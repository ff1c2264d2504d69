"""One channel's MLS group, as the server sees it: an epoch, leaves, and one round at a time."""

from dataclasses import dataclass

from tests.loopback.voice import mls
from tests.loopback.voice.ops import Op


@dataclass(eq=False)
class Seat:
    member: object  # has `user_id` and `tell(op, data)`
    key_package: bytes
    vacated: bool = False


class Group:
    def __init__(self, channel_id):
        self.channel_id = channel_id
        self.sender = mls.ExternalSender()
        self.committer = None  # a user id: only that member's commits are taken
        self._transition = 0
        self._queue = []
        self._start_over()

    def _start_over(self):
        self.epoch = 0
        self._leaves = []
        self._round = None  # (seats to add, seats to remove), until someone commits
        self._unready = set()

    @property
    def members(self):
        return [seat.member for seat in self._leaves if seat and not seat.vacated]

    @property
    def settled(self):
        return not (self._round or self._unready or (self._queue and self._leaves))

    def hear(self, member, op, data):
        match op:
            case Op.KEY_PACKAGE:
                self.drop(member)
                self._queue.append(Seat(member, data))
            case Op.COMMIT_WELCOME if self.committer in (None, member.user_id):
                self._commit(data)
            case Op.TRANSITION_READY if data["transition_id"] == self._transition:
                self._stop_waiting_for(member)
            case Op.INVALID_COMMIT:
                self.drop(member)
        self._advance()

    def drop(self, member):
        self._queue = [seat for seat in self._queue if seat.member is not member]
        joining = self._round[0] if self._round else []
        for seat in self._leaves + joining:
            if seat and seat.member is member:
                seat.vacated = True
        if self._round and not self.members:  # nobody is left to commit
            self._queue += [seat for seat in joining if not seat.vacated]
            self._start_over()
        self._stop_waiting_for(member)
        self._advance()

    def _stop_waiting_for(self, member):
        if self._unready == {member}:
            self._tell_all(Op.EXECUTE_TRANSITION, {"transition_id": self._transition})
        self._unready.discard(member)

    def _advance(self):
        if self._round or self._unready:
            return
        vacated = [seat for seat in self._leaves if seat and seat.vacated]
        if vacated and len(self.members) > 1:
            self._propose([], vacated)
            return
        if vacated:
            self._tell_all(Op.PREPARE_EPOCH, {"epoch": 1, "protocol_version": 1})
            self._tell_all(Op.PREPARE_TRANSITION, {"transition_id": 0, "protocol_version": 1})
            self._start_over()
        if not self._leaves and len(self._queue) > 1:
            self._queue.sort(key=lambda seat: seat.member.user_id != self.committer)
            self._leaves.append(self._queue.pop(0))
        if self._leaves and self._queue:
            joining, self._queue = self._queue, []
            self._propose(joining, [])

    def _propose(self, joining, leaving):
        self._round = joining, leaving
        bodies = [mls.add(seat.key_package) for seat in joining]
        bodies += [mls.remove(self._leaves.index(seat)) for seat in leaving]
        self._tell_all(Op.PROPOSALS, self.sender.propose(self.channel_id, self.epoch, bodies))

    def _commit(self, payload):
        epoch, commit, welcome = mls.split_commit(payload)
        if not self._round or epoch != self.epoch:
            return
        (joining, leaving), self._round = self._round, None
        self._transition += 1
        transition = (self._transition if epoch else 0).to_bytes(2)
        self._tell_all(Op.ANNOUNCE_COMMIT, transition + commit)
        self._leaves = [None if seat in leaving else seat for seat in self._leaves]
        for seat in joining:
            if None not in self._leaves:
                self._leaves.append(None)
            self._leaves[self._leaves.index(None)] = seat
            if not seat.vacated:
                seat.member.tell(Op.WELCOME, transition + welcome)
        self._unready = set(self.members) if epoch else set()
        self.epoch += 1

    def _tell_all(self, op, data):
        for member in self.members:
            member.tell(op, data)
