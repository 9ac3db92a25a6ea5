# shellcheck shell=sh disable=SC2034,SC2154 # launch.sh sets $module, $command and $work, and uses what this sets.
# shellcheck disable=SC3045 # Every shell in use has ulimit -d and -v.
# Divides one budget of memory among Java's heap, DuckDB, and the JVM's own overhead. Sizes are in MiB.
# Every command runs this script, so for speed it uses only the shell's built-ins where it can.

# Sets $mib from a size such as 1.5G or 800MiB, as the options read them. Fails on anything else.
read_size() {
    number=${1%%[!0-9.]*}
    unit=${1#"$number"}
    unit=${unit# }
    unit=${unit%[Bb]}
    case $number in '' | .* | *. | *.*.*) return 1 ;; esac
    case $unit in ?[Ii]) step=1024 ;; *) step=1000 ;; esac
    case ${unit%[Ii]} in
    [Kk]) unit=$step ;;
    [Mm]) unit=$((step * step)) ;;
    [Gg]) unit=$((step * step * step)) ;;
    [Tt]) unit=$((step * step * step * step)) ;;
    *) return 1 ;;
    esac
    # The shell would read a leading zero as octal, and would overflow silently.
    whole=${number%.*}
    while case $whole in 0?*) ;; *) false ;; esac do whole=${whole#0}; done
    [ ${#whole} -le 15 ] && [ "$whole" -lt $(((1 << 62) / unit)) ] || return 1
    case $number in *.*) thousandths=${number#*.}000 ;; *) thousandths=000 ;; esac
    thousandths=1${thousandths%"${thousandths#???}"}
    mib=$(((whole * unit + (thousandths - 1000) * unit / 1000) >> 20))
}

# Sets $asked to the text of --memory, and $asked_by to its source: the arguments, a file of options or the environment.
find_asked_memory() {
    asked='' asked_by='' config='' previous=''
    for argument; do
        case $previous=$argument in
        *=--) break ;;
        --memory=*) asked=$argument asked_by=--memory ;;
        *=--memory=*) asked=${argument#*=} asked_by=--memory ;;
        --config=*) config=$argument ;;
        *=--config=*) config=${argument#*=} ;;
        esac
        case $argument in --memory | --config) previous=$argument ;; *) previous='' ;; esac
    done
    # Only a regular file is read here: a pipe can be read only once, and Java needs its content.
    if [ -z "$asked_by" ] && [ -f "$config" ] && [ -r "$config" ]; then
        # ConfigFile checks the syntax later. This drops what editors add: returns, a byte-order mark and any spaces.
        asked=$(LC_ALL=C tr -d ' \t\r\357\273\277\302\240' <"$config" |
            LC_ALL=C sed -n 's/^[Mm][Ee][Mm][Oo][Rr][Yy]=//p' | tail -n 1)
        asked_by=${asked:+--memory}
    fi
    if [ -z "$asked_by" ] && [ -n "${TRACEVAULT_MEMORY:-}" ]; then
        asked=$TRACEVAULT_MEMORY asked_by=TRACEVAULT_MEMORY
    fi
}

# Lowers $limit to the size $1, if that is less, and records $2 as the reason.
lower_limit() {
    if [ "$1" -lt "$limit" ]; then limit=$1 limited_by=$2; fi
}

# Takes a process's list of cgroups, and where they are mounted. The limits of a group's parents bind it too.
apply_cgroup_limits() {
    [ -r "$1" ] || return 0
    while IFS=: read -r _ controllers group; do
        case ,$controllers, in
        ,,) mount=$2 files='memory.max memory.high' ;;
        *,memory,*) mount=$2/memory files=memory.limit_in_bytes ;;
        *) continue ;;
        esac
        group=${group%/}/
        while [ "${group#*/}" != "$group" ]; do
            group=${group%/*}
            for file in $files; do
                if [ -r "$mount$group/$file" ] && read -r bytes <"$mount$group/$file"; then
                    case $bytes in '' | *[!0-9]*) ;; *) lower_limit $((bytes >> 20)) 'the cgroup' ;; esac
                fi
            done
        done
    done <"$1"
}

# Sets $limit, the most that this process can have; $limited_by; and $limit_options, for Java.
find_memory_limit() {
    if [ -r /proc/meminfo ] && read -r _ kib _ </proc/meminfo; then
        machine=$((kib >> 10))
    else
        bytes=$(PATH=$PATH:/usr/sbin:/sbin && { sysctl -n hw.memsize || sysctl -n hw.physmem; } 2>/dev/null) || true
        machine=$((${bytes:-4294967296} >> 20))
    fi
    limit=$((machine * 15 / 16)) limited_by='the machine' limit_options=''
    apply_cgroup_limits /proc/self/cgroup /sys/fs/cgroup

    # Both ulimits also count memory that is mapped and never touched, such as most of each thread's stack.
    data=$(ulimit -d 2>/dev/null) || data=unlimited
    virtual=$(ulimit -v 2>/dev/null) || virtual=unlimited
    if [ "$data" != unlimited ]; then lower_limit $((data / 1024 - 64)) 'ulimit -d'; fi
    if [ "$virtual" != unlimited ]; then
        lower_limit $((virtual / 1024 - 672)) 'ulimit -v'
        # Otherwise Java reserves 1.2 GiB of addresses for classes and code, and malloc 512 MiB for each core.
        limit_options='-XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=96m'
        export MALLOC_ARENA_MAX=2
    fi
    if [ "$data$virtual" != unlimitedunlimited ]; then
        # DuckDB's allocator would keep what it has freed mapped.
        export DUCKDB_JE_MALLOC_CONF=retain:false,narenas:1
    fi
}

# Sets $mib from a size as Java's options have it. Fails on anything else, which Java will complain of.
read_java_size() {
    case $1 in
    *[KkMmGgTt]) read_size "${1}i" ;;
    '' | 0* | *[!0-9]*) return 1 ;;
    *) mib=$(($1 >> 20)) ;;
    esac
}

# Sets $own_heap and $own_initial_heap from the user's options for Java, or to 0. The last one counts, as in Java.
find_own_heap() {
    own_heap=0 own_initial_heap=0 percent=0
    for option in ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${TRACEVAULT_JAVA_OPTS:-} ${_JAVA_OPTIONS:-}; do
        case $option in
        -Xmx*) ! read_java_size "${option#-Xmx}" || own_heap=$mib ;;
        -XX:MaxHeapSize=*) ! read_java_size "${option#*=}" || own_heap=$mib ;;
        -Xms*) ! read_java_size "${option#-Xms}" || own_initial_heap=$mib ;;
        -XX:MaxRAMPercentage=[1-9]*) percent=${option#*=} percent=${percent%%[!0-9]*} ;;
        esac
    done
    if [ "$own_heap" = 0 ]; then own_heap=$((budget * percent / 100)); fi
}

# Sets $budget and $budget_by from what was asked for and the limit.
choose_budget() {
    budget=$limit budget_by=$limited_by
    [ -n "$asked_by" ] || return 0
    read_size "$asked" || refuse "$asked_by takes a size with a unit, such as 800M, 4G or 1.5GiB, not '$asked'"
    if [ "$mib" -le "$limit" ]; then
        budget=$mib budget_by=$asked_by
    else
        echo "Warning: $asked_by is $asked, but $limited_by leaves only $(megabytes "$limit"), so that is the budget." >&2
    fi
}

megabytes() {
    echo "$(($1 > 0 ? ($1 * 1048576 + 999999) / 1000000 : 0)) MB"
}

# Sets $heap and $duckdb, the limit of all DuckDB's databases together, for the command that is named.
divide_budget() {
    # For Java's classes, compiled code and threads. A sixteenth more is for the garbage collector and malloc's waste.
    case $module:$command in
    cluster:*) reserve=320 ;;
    *:serve | *:collect | *:peer) reserve=176 ;;
    *) reserve=128 ;;
    esac
    usable=$((budget - budget / 16 - reserve))
    if [ $usable -lt 96 ]; then
        least=$(megabytes $(((reserve + 96) * 16 / 15 + 1)))
        [ "$budget_by" = "$limited_by" ] || refuse "$asked_by must be at least $least for this command, not $asked"
        fail "too little memory: $limited_by leaves $(megabytes "$budget"), and this command needs $least;" \
            "raise that limit, which --memory cannot exceed"
    fi

    case $work in
    queries) heap=$((usable / 3 < 1536 ? usable / 3 : usable / 12 < 1536 ? 1536 : usable / 12)) ;;
    serving) heap=$((usable / 2 < 2048 ? usable / 2 : usable / 4 < 2048 ? 2048 : usable / 4)) ;;
    peer) heap=$((usable / 2)) ;;
    *) heap=$((usable * 7 / 8)) ;;
    esac
    heap=$((heap < 64 ? 64 : heap))
    # From 32 GiB on, Java's pointers are twice as long, so a slightly larger heap holds less.
    heap=$((heap > 31744 && heap < 49152 ? 31744 : heap))

    find_own_heap
    heap=$((own_heap > 0 ? own_heap : own_initial_heap > heap ? own_initial_heap : heap))
    case $work in
    other) most=$usable ;;
    *) most=$((usable - (usable / 8 < 32 ? 32 : usable / 8))) ;;
    esac
    if [ $heap -gt $most ]; then
        echo "Warning: the heap in Java's options does not fit the budget of $(megabytes "$budget") (see --memory)," \
            "so it is $(megabytes $most)." >&2
        heap=$most
    fi
    duckdb=$((usable - heap))
}

# Sets ulimit -d for a query. DuckDB does not count the values that a function is working on, so huge values can exceed
# any budget; with this limit the query gets an error instead of being killed. Servers get no such limit, because Java
# aborts if it reaches the limit before DuckDB does.
enforce_budget() {
    [ "$work" = queries ] && [ "$budget_by" != 'the machine' ] || return 0
    kib=$(((budget * 9 / 8 + 128) * 1024))
    if [ "$data" = unlimited ] || [ "$data" -gt $kib ]; then
        ulimit -S -d $kib 2>/dev/null || true
        export DUCKDB_JE_MALLOC_CONF="${DUCKDB_JE_MALLOC_CONF:-retain:false}"
    fi
}

# Sets $memory_options, for Java, from what find_asked_memory and find_memory_limit have found. Needs set -f.
size_memory() {
    choose_budget
    divide_budget
    memory_options="-Xmx${heap}m -Dtracevault.memory.budgetMib=$budget -Dtracevault.memory.duckdbMib=$duckdb"
    if [ "$own_initial_heap" -gt $heap ]; then memory_options="$memory_options -Xms${heap}m"; fi
}
