-- description: Who ran, or tried to run, which command with sudo or doas, latest first
-- parameter: limit count = 20: How many rows to show

WITH commands AS (
    SELECT ts, host, service, user_name, target_user, outcome, reason, attempts,
           -- Rows that an earlier release stored have the command only in their message.
           coalesce(command, CASE WHEN instr(message, ' ; COMMAND=') > 0
                                  THEN substr(message, instr(message, ' ; COMMAND=') + 11) END) AS command
    FROM auth
    WHERE service IN ('sudo', 'doas')
)
SELECT ts, host, user_name, target_user, command, outcome, reason, attempts, service
FROM commands
ORDER BY ts DESC, host, user_name, target_user, command, outcome, reason, attempts, service
LIMIT ${limit}
