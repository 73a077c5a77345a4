/** The function through which the script in each frame reports to the daemon. CDP adds it to our isolated world. */
export const REPORT_BINDING = 'reportToDaemon';
