// Hues that stay apart for the colour-blind. main.css has the same for its own elements.
export const palette = {
  text: "#e8ecf2",
  dim: "#93a0b2",
  line: "#2a3342",
  accent: "#ffb454",
  critical: "#ff6b6b",
  blue: "#5cb8ff",
  green: "#5fd7a7",
  violet: "#c29bff",
};

export const fontFamily = "Inter, system-ui, sans-serif";

export function teamColour(team: number): string {
  const colours = [palette.blue, palette.accent, palette.green, palette.violet];
  return team === 0 ? "#d9dee6" : colours[(team - 1) % colours.length];
}
