#!/bin/sh
# Adds the command, the menu entry and the file type for this user, or with --remove takes them away.
# The application stays in this folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
command=$HOME/.local/bin/bayesdec
entry=$share/applications/bayesdec.desktop
type=$share/mime/packages/bayesdec.xml
icon=$share/icons/hicolor/scalable/apps/bayesdec.svg

case "${1:-}" in
"")
  for file in "$command" "$entry" "$type" "$icon"; do mkdir -p "$(dirname "$file")"; done
  ln -sf "$here/bayesdec" "$command"
  cp "$here/bayesdec.xml" "$type"
  cp "$here/bayesdec.svg" "$icon"
  # By its full path, since a desktop session may not search ~/.local/bin.
  { grep -v '^Exec=' "$here/bayesdec.desktop"; printf 'Exec="%s" %%f\n' "$command"; } >"$entry"
  echo "BayesDec is in your applications menu, and its command is $command."
  ;;
--remove)
  rm -f "$command" "$entry" "$type" "$icon"
  echo "BayesDec is off your menu. Delete $here to remove the application itself."
  ;;
*)
  echo "usage: $0 [--remove]" >&2
  exit 2
  ;;
esac

if command -v update-mime-database >/dev/null; then update-mime-database "$share/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$share/applications"; fi
