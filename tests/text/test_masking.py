"""In each sample, what stands between « and » is a secret, and nothing else is."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.readers.records import messages_record, text_record
from fairseq_negsum.text.masking import masked
from fairseq_negsum.text.transcript import Transcript

SAMPLES = """
C: It is «4111 1111 1111 1111» 12/27, cvv «123». Order 5520918834.
C: «4111-1111-1111-1111» or «378282246310005» or «3782 822463 10005»
C: my card number is «4111 1111 1111 1112»
A: May I have the credit card number?|C: sure|C: «1234567812345678»
C: Order 4111111111111111 is late. The IMEI is 490154203237518.
A: Your account number, please?|C: 4111111111111111
C: 112-4471009-2883517 and 1234567812345678 and card 4417, and $1234
C: My PIN is «4821» and my account is 77120034.|A: I tried «4821», and 48210 is the branch.
C: my pin: «4 8 2 1»
A: Your PIN, please?|C: It's «482»|A: Thanks. That is 300 in all.
A: Can I have your order ID and your pin number?|C: 7741902265|C: PIN «9931»
A: Please give your account number and PIN.|C: 77120034, «9931»
C: My PIN does not work for order 55120. They pin 1234 of them to the board.
C: I changed the PIN to «8080».
C: «482913» is your Acme verification code.
A: Please read me the code we sent to you.|C: «482 913»
C: The code is «482913». The error code is 0x8007, the zip code is 62838, the promo code is SAVE20.
A: Log in, and select code 10240.
C: The one-time code was «A7K2PQ»
C: My password is «hunter2».|A: Never tell us «hunter2».
C: the password is «sunshine»
C: My password for the portal is «Tr0ub4dor&3», and my username is imar22.
A: I have reset your password to «Kq8!vv2».
A: Your new password is "«correct horse battery»".
A: Here it is.|Password: «swordfish»|C: Thanks
A: Your temporary password is:|A: «x9f3kq2»
A: What is your password?|C: «sunshine»
A: What is your password?|C: I think it's «Blue#42x»
A: Can you answer your security question? What is your mother's maiden name?|C: That I know!|C: «Lindqvist»
A: Did you change your password?|C: Yes|A: Good
A: To reset your password I need your account ID and email.|C: KX44PL90|C: imar22@example.com
C: My password is wrong. The password is expired, my password is not working. Password reset fails since 2024.
McKay: Change the name and password|LeVar2: Done|McKay: Good
[10:01] Al: Change your password|[10:02] Bo: Done|[10:03] Al: Good
C: I forgot my password to Outlook365 again
C: Set DB_PASSWORD=«swordfish» and api_key: «sk-4f9a8b7c6d» in postgres://app:«s3cret»@db/main
C: Mein Passwort ist «Sommer2024!» und die Geheimzahl lautet «5512». Das Passwort ist falsch.
C: Mon mot de passe est «Soleil#9». Mi contraseña es «gato123». O código de verificação é «771204».
The bank said that the PIN «4821» had been posted. It has 4821000 customers.
"""


@pytest.mark.parametrize("sample", SAMPLES.strip().splitlines())
def test_secrets_are_hidden_and_nothing_else(sample):
    sample = sample.replace("|", "\n")
    record = masked(text_record(re.sub("[«»]", "", sample), 0))
    expected = re.sub("«(.*?)»", lambda secret: re.sub(r"\S", "•", secret[1]), sample)
    assert record.text == expected
    assert record.turns == text_record(expected, 0).turns and masked(record) == record


@given(
    st.lists(st.lists(st.sampled_from(["PIN", "password", "is", ":", "4821", "a#1b", "?", "\n", '"', "card", "Al:"])))
)
def test_offsets_and_turns_hold(said):
    messages = [{"speaker": "AB"[n % 2], "text": " ".join(words)} for n, words in enumerate(said)]
    for record in (messages_record(messages, 0), text_record("\n".join(own["text"] for own in messages), 0)):
        hidden = masked(record)
        assert all(new in (old, "•") for old, new in zip(record.text, hidden.text, strict=True))
        assert Transcript.of(hidden.text, hidden.turns).spans == Transcript.of(record.text, record.turns).spans
