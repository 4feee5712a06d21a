"""Spreads `sightwords apply` over a Spark cluster.

    spark-submit apply.py /shared/photos.sightwords-model /shared/paths.txt /shared/predictions

Every worker needs Node, the sightwords command, and the model and the images at the same paths.
"""

import argparse
import os
import shlex

from pyspark import SparkContext

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("model", help="a .sightwords-model file")
parser.add_argument("input", help="text files with a path or a JSON record on each line")
parser.add_argument("output_directory", help="a new directory for the JSON Lines")
parser.add_argument("--partitions", type=int, default=200, help="each starts one process")
parser.add_argument("--command", default="sightwords", help="the executable on the workers")
arguments = parser.parse_args()

# Spark gives each task one core.
command = shlex.join([arguments.command, "apply", arguments.model, "-", "--workers", "1"])
# The process inherits no environment.
environment = {name: os.environ[name] for name in ("PATH", "HOME", "SIGHTWORDS_MODELS") if name in os.environ}

with SparkContext(appName="sightwords apply") as context:
    lines = context.textFile(arguments.input, arguments.partitions)
    # Without checkCode, the partial output of a process that was killed would count as complete.
    lines.pipe(command, env=environment, checkCode=True).saveAsTextFile(arguments.output_directory)
