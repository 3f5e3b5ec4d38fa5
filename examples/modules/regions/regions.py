"""A generator in Python: one row for each region, with the clusters that are in it."""

import json
from collections import defaultdict

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports import clusters
from wit_world.imports.types import Error, ErrorKind, Generated, GeneratorRequest, Row


class Generate(exports.Generate):
    def generate(self, request: GeneratorRequest) -> Generated:
        label = json.loads(request.spec).get("label")
        if not isinstance(label, str):
            raise Err(Error(ErrorKind.INVALID, "name the clusters' label", "/label", None))

        regions: defaultdict[str, list[str]] = defaultdict(list)
        for cluster in clusters.list([]):
            if region := dict(cluster.labels).get(label):
                regions[region].append(cluster.name)

        rows = [
            Row(json.dumps({"region": region, "clusters": names}), [], [f"region {region}"])
            for region, names in sorted(regions.items())
        ]
        return Generated(rows, [], None)
