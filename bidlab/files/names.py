"""The names by which columns and rows are known, and the words that stand for numbers."""

import re
import unicodedata


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


# The whole name of a column that has a role.
VALUE = _names("value, values, valuation, wtp, willingness to pay")
BID = _names("bid, bid value, bid amount")
PRICE = _names("price, offer, offered, offered price, unit price, price per unit")
SOLD = _names("sold, is sold, sale, bought, purchased, accepted, converted, outcome")
UNITS = _names("units, units sold, quantity, quantity sold, qty, sales, orders, purchases")
VISITORS = _names("visitors, visits, views, page views, sessions, impressions, offers, traffic")
COST = _names("unit cost, cost per unit")
REVENUE = _names("revenue, turnover")
BIDDER = _names("bidder, bidder name, bidder id, buyer, company, name")
PERSON = _names("bidder, buyer, buyer id, customer, customer id, user, user id, visitor id")
BUYER = (*BIDDER, *PERSON)
BUNDLE = _names("bundle, package, items, item, goods, licences, licenses, lots, lot")
ID = _names("id, bid id")
NOTE = _names("note, notes, comment, comments, remark, remarks")
COUNTER = _names("#, id, index, row, no, nr, round, step, period, t")
DATE = _names("date, datum, timestamp, datetime")
KNOWN = frozenset((*VALUE, *BID, *PRICE, *SOLD, *BUYER, *BUNDLE, *ID, *COUNTER, "amount"))

# A word within a name, which tells what the column holds.
TIME = _names("date, time, timestamp, datetime, year, month, week, day, hour, datum, jahr")
CODE = _names("id, no, nr, sku, code, zip, phone")
LABEL = (*CODE, *_names("index, row, round, order, auction, age, seed"))
QUANTITY = _names(
    "quantity, qty, units, count, n, number, frequency, freq, weight, share, volume, demand, "
    "probability, people, sales, visitors, visits, views, orders, customers, buyers, "
    "respondents, menge, anzahl"
)
PRODUCT = _names("sku, product, item, article, store, shop")
OUTCOME = _names(
    "sold, sale, bought, purchase, purchased, accepted, converted, outcome, won, response"
)
TERMS = _names(
    "round, auction, rank, priority, status, valid, active, approved, withdrawn, cancelled, paid, "
    "deposit, winner, reserve, budget, currency, side, type, price, value, amount, cost, total"
)
SUMMARY = _names(
    "total, totals, subtotal, subtotals, sum, count, average, avg, mean, median, minimum, maximum, "
    "summe, gesamt, gesamtergebnis, ergebnis, mittelwert, totale, totaal, suma, somme, "
    "overall, std, stdev"
)

YES_NO = dict.fromkeys(_names("y, yes, t, true, sold, \N{CHECK MARK}"), 1)
YES_NO |= dict.fromkeys(_names("n, no, f, false, unsold"), 0)
MONEY = re.compile(r"[$€£¥₹]|(?<![a-z])(usd|eur|gbp|chf)\b", re.I)
MISSING = re.compile(r"n/?a|nan|null|none|tbd|[-+]?inf(inity)?|#(n/a|[a-z/0]+[!?])|[-?]+", re.I)


def fold(name: str) -> str:
    """Return what two spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def words(name: str) -> list[str]:
    """Return the words of a name, also of one like unitsSold or units_sold."""
    return re.findall(r"[^\W_]+|#", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)))


def plain(name: str) -> str:
    """Return a column's name as it is known: 'bid value' for 'Bid_Value (EUR)'.

    A remark such as '(per unit)' changes the meaning, and stays.
    """
    return " ".join(words(re.sub(r"(?i)[(\[](?!.*(per|each|unit|/)).*", "", name)))
