// Numbers, times and verdicts in words.

export const VERDICTS = { likely_true: "Likely true", likely_false: "Likely false", unverified: "Unverified" };

export const count = (number) => number.toLocaleString("en");

// An estimate is never shown as a certainty.
export function percent(probability) {
  if (probability < 0.005) return "<1%";
  return probability >= 0.995 ? ">99%" : `${Math.round(100 * probability)}%`;
}

export function signed(number) {
  const size = Math.abs(number).toFixed(2);
  return Number(size) === 0 ? size : `${number < 0 ? "−" : "+"}${size}`;
}

export const moment = (time) => new Date(time).toISOString().slice(0, 19).replace("T", " ");

export function duration(seconds) {
  const units = [["day", 86400], ["hour", 3600], ["minute", 60]];
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
  return Math.round(seconds / size).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}
