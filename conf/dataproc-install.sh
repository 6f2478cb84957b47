#!/bin/bash
# An initialisation action. It needs only Cloud Storage, since nodes have no public addresses from image 2.2 on.
set -euo pipefail
mkdir -p /opt/preptensor
gcloud storage cat "$(/usr/share/google/get_metadata_value attributes/preptensor-environment)" | tar -xz -C /opt/preptensor
