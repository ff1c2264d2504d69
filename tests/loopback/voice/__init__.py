"""Discord's voice servers on loopback, with real encryption and players who send real Opus."""

from tests.loopback.voice.certificate import Certificate
from tests.loopback.voice.player import Network, Player
from tests.loopback.voice.server import VoiceServer
from tests.loopback.voice.sounds import encode, rock_song, tone

__all__ = ["Certificate", "Network", "Player", "VoiceServer", "encode", "rock_song", "tone"]
