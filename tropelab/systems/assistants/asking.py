"""What the systems that ask an assistant have in common."""

from collections.abc import Callable, Mapping, Sequence

from tropelab.systems.assistants.base import Chat
from tropelab.systems.assistants.options import AssistantOptions, fill
from tropelab.systems.base import Model, Unreadable
from tropelab.tables.items import ItemRow


class Asking(Model):
    options: AssistantOptions

    def __init__(self, options: AssistantOptions) -> None:
        super().__init__(options)
        self.assistant = options.assistant()
        self.provenance |= self.assistant.provenance
        self.counts = self.assistant.counts
        self.record("prompt", "system_message")

    @property
    def device(self) -> str:
        return self.assistant.device

    def chat_about(
        self, item: ItemRow, prompt: str, begun: str, more: Mapping[str, str] | None = None
    ) -> Chat | Unreadable:
        templates = prompt, self.options.system_message, begun.rstrip(" ")
        try:
            user, system, start = (fill(template, item, more or {}) for template in templates)
        except Unreadable as problem:
            return problem
        return Chat(user, system, start)

    def asked[R](
        self, ask: Callable[[list[Chat]], Sequence[R]], chats: Sequence[Chat | Unreadable]
    ) -> list[R | Unreadable]:
        """The answers, with each problem in its place."""
        answers = iter(ask([chat for chat in chats if isinstance(chat, Chat)]))
        return [next(answers) if isinstance(chat, Chat) else chat for chat in chats]
