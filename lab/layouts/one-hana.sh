#!/bin/bash
# One file system for all of HANA.

group vg_hana 10 11
volume vg_hana/all /hana -L 20g -i 2 -I 256k
mkdir -p /hana/{data,log}/HN2/mnt00001 /hana/shared/HN2
