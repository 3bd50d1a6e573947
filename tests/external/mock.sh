# A driver that rolls straight ahead and, on tick 3, does what its argument says.

trouble() {
    case $1 in
    crash) kill -SEGV $$ ;;
    exit) echo "no such file: lines.dat" >&2; exit 3 ;;
    hang) sleep 600 ;;
    close) exec >&-; sleep 600 ;;
    garbage) printf 'hello \033[2J\n' ;;
    nan) echo '{"tick": 3, "alpha_rad": NaN, "vc_fps": 20}' ;;
    null) echo '{"tick": 3, "alpha_rad": null, "vc_fps": 20}' ;;
    misspelt) echo '{"tick": 3, "alpha": 0, "vc_fps": 20}' ;;
    early) echo '{"tick": 4, "alpha_rad": 0, "vc_fps": 20}' ;;
    endless-line) cat /dev/zero ;;
    endless-replies) yes '{"tick": 2, "alpha_rad": 0, "vc_fps": 20}' ;;
    endless-blanks) yes '' ;;
    endless-messages) yes >&2 ;;
    extra) echo '{"tick": 2, "alpha_rad": 1, "vc_fps": 999}' ;;
    chatty) head -c 20000000 /dev/zero >&2 ;;
    # These two hang, unless the file $2.pid is there, and note their number in it.
    tidy-hang) trap 'echo bye; exit 0' TERM; trouble once-hang "$2" ;;
    once-hang) [ -e "$2.pid" ] || { echo $$ > "$2.part"; mv "$2.part" "$2.pid"; sleep 600 & wait; } ;;
    # Each of these notes its number in the file $2. One leaves the process group, and is orphaned.
    family | family-hang)
        sleep 600 & echo $! >> "$2.part"
        (setsid sleep 600 & echo $! >> "$2.part")
        echo $$ >> "$2.part"
        mv "$2.part" "$2"
        if [ "$1" = family ]; then exit; else sleep 600; fi ;;
    esac
}

while read -r line; do
    tick=${line#*\"tick\":}
    tick=${tick%%,*}
    if [ "$tick" = -1 ]; then
        [ "$1" = slow-start ] && sleep 600
        [ "$1" = future ] && echo '{"tick": -1, "protocol": 2}'
        echo '{"tick": -1, "protocol": 1}'
        # It answers every tick to come, and never reads another.
        [ "$1" = deaf ] && seq 0 9999 | sed 's/.*/{"tick": &, "alpha_rad": 0, "vc_fps": 20}/'
    else
        [ "$tick" = 0 ] && [ "$1" = slow-plan ] && sleep 600
        [ "$tick" = 3 ] && trouble "$@"
        printf '{"tick": %s, "alpha_rad": 0, "vc_fps": %s}\r\n' "$tick" $((20 + tick))
    fi
done
