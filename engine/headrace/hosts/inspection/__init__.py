"""Why a row came out, or why none did. All of it works by replaying recorded input, apart from the running flow."""
