// The lesson's timeline, kept on the browser's clock so that network delay never changes what a press refers to.

const REPORTS_KEPT = 64;

/** @typedef {[number, number]} Report A step, and when it reached the screen. */

export class Timeline {
  constructor() {
    /** The latest frame's time on the lesson's timeline, and on the browser's clock. */
    this.frameS = 0;
    this.frameMs = Number.NEGATIVE_INFINITY;
    /** A longer gap between frames is a pause, a reload or a sleep, and counts as only this much. */
    this.maxGapS = 1;
    /** @type {number | null} */
    this.onScreen = null;
    /** @type {Report[]} */
    this.reports = [];
  }

  /**
   * Join a lesson, or the same one again. Its step numbers may have been reused if the server crashed.
   * @param {number} timeS the latest time that the server knows of
   * @param {boolean} sameLesson
   */
  join(timeS, sameLesson) {
    if (!sameLesson || timeS > this.frameS) [this.frameS, this.frameMs] = [timeS, Number.NEGATIVE_INFINITY];
    if (!sameLesson) this.onScreen = null;
    this.reports = [];
  }

  /** @param {number} clockMs such as an event's `timeStamp` */
  at(clockMs) {
    return Math.max(0, this.frameS + Math.min((clockMs - this.frameMs) / 1000, this.maxGapS));
  }

  /** Whether the picture has stood still for so long that a press can only be about it. @param {number} clockMs */
  stalled(clockMs) {
    return (clockMs - this.frameMs) / 1000 > this.maxGapS;
  }

  /**
   * A frame is on screen.
   * @param {{step: number | null, at_s: number | null, fresh: boolean}} frame `at_s` is set if the server keeps time
   * @param {number} clockMs
   * @returns {Report | null} a report, if the frame is the first of its step to be seen
   */
  drew(frame, clockMs) {
    const isNewStep = frame.step !== null && frame.step !== this.reports.at(-1)?.[0];
    if (frame.fresh || isNewStep) [this.frameS, this.frameMs] = [frame.at_s ?? this.at(clockMs), clockMs];
    this.onScreen = frame.step;
    if (frame.step === null || !isNewStep) return null;
    /** @type {Report} */
    const report = [frame.step, this.frameS];
    this.reports = [...this.reports.slice(1 - REPORTS_KEPT), report];
    return report;
  }
}
