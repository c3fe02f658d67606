#!/bin/bash
# MaxDB, with its software on a mount that is called "data".

group vg_maxdb 16
volume vg_maxdb/home /sapdb -L 4g
volume vg_maxdb/software /sapdb/data -L 4g
filesystem "$(lun 17)" /sapdb/MX1/sapdata
filesystem "$(lun 18)" /sapdb/MX1/saplog
mkdir /sapdb/programs
