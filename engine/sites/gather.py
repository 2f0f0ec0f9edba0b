"""The command that gathers a site's files on a login node."""

# scontrol reports all that the .conf files set, wherever those are kept. sacctmgr's usual
# columns lack a few, which a second question adds. sshare does not date its own output.
COMMAND = """\
(mkdir site && cd site || exit; export SLURM_TIME_FORMAT=%s
for x in config nodes partition reservation topology; do scontrol -a show $x >$x; done
a() { f=$1; shift; sacctmgr -P show "$@" >$f; }; s=Start=now-52weeks
a qos qos; a assoc assoc; a events event $s
a tree assoc format=Cluster,Account,User,Partition,ParentName
a periods reservation $s format=Name,Start,End,NodeNames,Flags,TRES
(date +%s; sshare -aPm) >shares; python3 -m zipfile -c ../site.zip *)"""
