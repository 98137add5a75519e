from cyclopts import App, Parameter

from benches.paper.bridge import bridge
from benches.paper.efficiency import efficiency, paired, revenue
from benches.paper.learning import learning
from benches.paper.tuning import tuning

app = App(
    name="python -m benches.paper",
    help="The experiments of the MLHCA paper.",
    default_parameter=Parameter(negative=(), consume_multiple=True),
)
for command in (efficiency, revenue, paired, bridge, learning, tuning):
    app.command(command)

if __name__ == "__main__":
    app()
