"""A small made-up shop whose lines can be written under any headers, and shorthands for reading them back."""

import csv
import io
import random
from datetime import datetime, timedelta

from segment.config import load_settings
from segment.ingest import read

CATEGORIES = ["Tea", "Milk", "Bread", "Fruit", "Wine", "Soap", "Toys", "Fish"]


def _lines():
    rng, lines = random.Random(4), []
    prices = [round(rng.uniform(3, 60), 2) for _ in range(32)]
    for order in range(90):
        who, moment = rng.randrange(30), datetime(2024, 3, 1, 9) + timedelta(days=order, minutes=rng.randrange(660))
        common = {
            "customer": str(7001 + who),
            "name": f"Ann {chr(65 + who % 26)}{'ae'[who // 26]}rton",
            "email": f"ann{who}@example.com",
            "phone": f"138001{who:05}",
            "kind": ["Member", "Normal"][who % 2],
            "age": 20 + who,
            "city": ["Leeds", "York", "Hull"][who % 3],
            "order": str(50100 + order),
            "uuid": f"{rng.getrandbits(64):016x}",
            "moment": moment,
            "stamp": f"{moment:%Y-%m-%d %H:%M:%S}",
            "date": f"{moment:%Y-%m-%d}",
            "time": f"{moment:%H:%M:%S}",
            "dmy": f"{moment:%d/%m/%Y}",
            "mdy": f"{moment:%m/%d/%Y}",
            "dots": f"{moment:%d.%m.%Y}",
            "us": f"{moment.month}/{moment.day}/{moment:%Y %I:%M %p}",
            "ymd": f"{moment:%Y%m%d}",
            "year": moment.year,
            "month": moment.month,
            "day": moment.day,
            "later": f"{moment + timedelta(days=9):%Y-%m-%d %H:%M:%S}",
            "earlier": f"{datetime(2019, 1, 1) + timedelta(days=who * 17):%Y-%m-%d}",
            "payment": rng.choice(["Card", "Cash", "Voucher"]),
            "store": rng.choice(["North", "South"]),
            "status": "Completed",
            "staff": rng.choice(["Bo", "Cy", "Di"]),
            "postage": rng.choice([0.0, 4.95]),
            "blank": "",
            "zero": 0,
            "currency": "EUR",
        }
        basket = []
        for position, item in enumerate(rng.sample(range(32), rng.randint(1, 4)), 1):
            quantity, price, rate = rng.choice([1, 1, 2, 3, 5]), prices[item], rng.choice([0, 0, 0.1, 0.25])
            gross = round(quantity * price, 2)
            saved = round(gross * rate, 2)
            own = {"row": len(lines) + len(basket) + 1, "position": position, "sku": f"P{item:03}"}
            own |= {"product": f"{CATEGORIES[item % 8]} no. {item}", "category": CATEGORIES[item % 8]}
            own |= {"quantity": quantity, "price": price, "gross": gross, "saved": saved, "minus_saved": -saved}
            own |= {"rate": rate, "percent": round(rate * 100), "net": round(gross - saved, 2)}
            own |= {"cost": round(price * 0.6, 2), "costs": round(gross * 0.6, 2), "tax": round(gross * 0.07, 2)}
            basket.append(
                common
                | own
                | {
                    "paid": own["net"] + common["postage"],
                    "net_price": f"{price * (1 - rate):.4f}",
                    "profit": round(gross * 0.4 - saved, 2),
                    "vat": 19,
                }
            )
        for line in basket:
            whole = {
                f"order_{name}": round(sum(each[name] for each in basket), 2) for name in ("net", "gross", "saved")
            }
            whole["order_paid"] = round(whole["order_net"] + line["postage"], 2)
            lines.append(line | whole | {f"first_{n}": v if line["position"] == 1 else "" for n, v in whole.items()})
    return lines


LINES = _lines()
CUSTOMERS = len({line["customer"] for line in LINES})
PERIOD = [LINES[0]["date"], LINES[-1]["date"]]
PLAIN = (
    "customer_id=customer, order_id=order, timestamp=stamp, category=category, quantity=quantity, "
    "unit_price=price, amount=net, payment=payment"
)


def total(field="net", lines=LINES):
    return round(sum(line[field] for line in lines), 2)


def columns_of(layout):
    """Header → field, from "Header=field, ..."."""
    return dict(pair.strip().rsplit("=", 1) for pair in layout.split(","))


def export(layout=PLAIN, lines=LINES, separator=",", money="{:.2f}".format):
    columns, text = columns_of(layout), io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(columns)
    for line in lines:
        cells = {field: line[field] for field in columns.values()}
        cells |= {field: money(cell) for field, cell in cells.items() if isinstance(cell, float) and field != "rate"}
        writer.writerow(cells[field] for field in columns.values())
    return text.getvalue()


def reading(source, hints=None, **settings):
    return read(source, load_settings(None, settings), hints=hints)


def spend(result):
    return dict(zip(result.sums.customers, result.sums.real("amount").round(2).tolist(), strict=True))


def state(sums):
    """Everything in the sums but the sample, for comparing."""
    tallies = {name: (t.names.to_list(), t.counts.toarray().tolist()) for name, t in sums.tallies.items()}
    totals = {name: values.tolist() for name, values in sums.totals.items()}
    return sums.customers.to_list(), totals, tallies, sums.visit_keys.tolist(), sums.category_log_price.tolist()
