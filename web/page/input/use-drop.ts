import { useEffect, useState } from "preact/hooks";

/** Takes files that are dropped anywhere on the page. Says whether some are being dragged over it. */
export function useDrop(onFiles: (files: File[]) => void): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover");
      if (event.type === "drop") onFiles([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      document.addEventListener(type, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  }, [onFiles]);
  return isDragging;
}
