import pytest

from fairseq_negsum import Summary


@pytest.fixture
def echo(monkeypatch):
    """In place of a model: a summary is the first turn's text. Gives the texts that it has summarized."""

    class Echo:
        name, options, inputs_at_once, seen = "echo", ("max_words",), 1, []

        def summarize(self, records, options):
            for record in records:
                if record.text == "Al: stop" and "Al: stop" not in self.seen:
                    self.seen.append(record.text)
                    raise KeyboardInterrupt
                self.seen.append(record.text)
                yield Summary(summary=record.turns[0].text if record.turns else "", kind="dialogue")

    monkeypatch.setattr("fairseq_negsum.api.load_engine", lambda *_: Echo())
    return Echo.seen
