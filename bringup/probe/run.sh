#!/bin/sh
# Starts the uploaded probe. Arguments: loader, library path, whether to count interrupts,
# whether to read clocks and temperatures, and then the probe's own.
# shellcheck disable=SC2154,SC3045
loader=$1 libraries=$2 count_interrupts=$3 read_sensors=$4
shift 4

interrupts() {
    [ -z "$count_interrupts" ] || sed "s/^/$1 /" /proc/interrupts
}

chmod 700 "$payload" || exit
cd "$work" || exit # whatever vendor code writes is removed with the probe
ulimit -c 0
interrupts interrupts_before
LD_LIBRARY_PATH=$libraries${libraries:+${LD_LIBRARY_PATH:+:}}$LD_LIBRARY_PATH \
    ${loader:+"$loader"} "$payload" "$@"
status=$?
interrupts interrupts_after
[ -z "$read_sensors" ] || for file in /sys/class/thermal/thermal_zone*/temp \
    /sys/class/devfreq/*/cur_freq /sys/devices/system/cpu/cpu[0-9]*/cpufreq/scaling_cur_freq; do
    read -r value <"$file" && echo "sensor $file $value"
done 2>/dev/null
exit $status
