// One file, so that each browser starts once.
import { inEachBrowser } from "./browsers";
import { answerTests } from "./cases/answers";
import { fileTests } from "./cases/files";
import { largeInputTests } from "./cases/large";
import { pageTests } from "./cases/page";
import { pictureTests } from "./cases/picture";
import { settingsTests } from "./cases/settings";

inEachBrowser((tab) => {
  for (const tests of [pageTests, answerTests, fileTests, settingsTests, pictureTests, largeInputTests]) tests(tab);
});
