"""A handler for aiosmtpd that appends each message, decoded, to mail.jsonl."""

import email
import email.policy
import json


def mailboxes(addresses):
    return [{"address": address} for address in addresses]


class Keeper:
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        shown = [address.addr_spec for address in message["to"].addresses]
        plain, html = message.get_body(("plain",)), message.get_body(("html",))
        mail = {
            "from": {"address": message["from"].addresses[0].addr_spec},
            "to": mailboxes(shown),
            "bcc": mailboxes(address for address in envelope.rcpt_tos if address not in shown),
            "subject": str(message["subject"]),
            "text": plain.get_content() if plain else "",
            "html": html.get_content() if html else "",
        }
        with open("mail.jsonl", "a") as kept:
            print(json.dumps(mail), file=kept)
        return "250 Kept"
