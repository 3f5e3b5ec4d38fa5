#!/bin/bash
# Runs `strew diff` on a pull request, and keeps one comment on it up to date. It fails if strew
# exits with 2. It needs curl and jq, and the variables that GitHub Actions or GitLab CI sets.
#
#   check.sh github|gitlab
#
#   CHECK_ARGUMENTS  further arguments of `strew diff`, one on each line
#   CHECK_NAME       tells its comment from those of other checks
#   CHECK_TOKEN      may comment; without one, the report is only printed
set -euo pipefail

# The token reaches no other program's environment or command line.
token=${CHECK_TOKEN:-}
unset CHECK_TOKEN
page_size=100

case ${1:-} in
github)
    branch=${GITHUB_BASE_REF:?this is not a pull request}
    api=$GITHUB_API_URL
    comments=$api/repos/$GITHUB_REPOSITORY/issues/$(jq -er .pull_request.number "$GITHUB_EVENT_PATH")/comments
    update=(PATCH "$api/repos/$GITHUB_REPOSITORY/issues/comments")
    warning=::warning::
    ;;
gitlab)
    branch=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:?this is not a merge request pipeline}
    api=$CI_API_V4_URL
    comments=$api/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
    update=(PUT "$comments")
    warning='warning: '
    ;;
*)
    echo "usage: check.sh github|gitlab" >&2
    exit 2
    ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
marker="<!-- strew diff $(jq -rn --arg name "${CHECK_NAME:-}" '$name | @uri') -->"

# request METHOD URL [CURL_ARGUMENT...]
request() {
    curl --fail --silent --show-error --max-time 60 --header 'Content-Type: application/json' \
        --header @<(echo "Authorization: Bearer $token") --request "$1" --url "$2" "${@:3}"
}

# Prints the ID of this check's comment, if it has one. Anyone can copy the marker, so the author
# counts too. A token of GitHub's own or of an App is no user's, and writes as a bot.
find_comment() {
    local user page=1 listing
    user=$(request GET "$api/user" 2>/dev/null | jq .id) || user=null
    while listing=$(request GET "$comments?per_page=$page_size&page=$page" --retry 2) || return; do
        jq -e --arg marker "$marker" --argjson user "$user" '
            map(select(.body // "" | startswith($marker))
                | select((.user // .author) | if $user then .id == $user else .type == "Bot" end))
            | .[0].id // empty' <<<"$listing" && return
        [ "$(jq length <<<"$listing")" = $page_size ] || return 0
        page=$((page + 1))
    done
}

comment() {
    local id
    id=$(find_comment) || return
    jq -Rs --arg marker "$marker" '{body: "\($marker)\n\(.)"}' "$scratch/report" >"$scratch/body"
    if [ -n "$id" ]; then
        request "${update[0]}" "${update[1]}/$id" --data-binary "@$scratch/body" --retry 2
    else
        request POST "$comments" --data-binary "@$scratch/body"
    fi >/dev/null
}

mapfile -t arguments < <(tr -d '\r' <<<"${CHECK_ARGUMENTS:-.}" | sed -E 's/^\s+|\s+$//g; /^$/d')
code=0
strew diff --base "origin/$branch" --merge-base --output markdown "${arguments[@]}" >"$scratch/report" || code=$?
# An earlier report must not stand for this commit.
if ! [ -s "$scratch/report" ]; then
    code=2
    echo "### strew could not compare this change. The job's log says why." >"$scratch/report"
fi

# The margin keeps a line of the report from being read as a command to the runner.
sed 's/^/| /; s/##\[/## [/g' "$scratch/report"
[ -z "${GITHUB_STEP_SUMMARY:-}" ] || cat "$scratch/report" >>"$GITHUB_STEP_SUMMARY"
[ -z "${GITHUB_OUTPUT:-}" ] || echo "code=$code" >>"$GITHUB_OUTPUT"
if [ -z "$token" ]; then
    echo "${warning}there is no token, so no comment was written"
elif ! comment; then
    echo "${warning}the comment could not be written, so one that is there may be out of date"
fi
[ "$code" -le 1 ]
