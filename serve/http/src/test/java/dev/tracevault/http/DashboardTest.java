package dev.tracevault.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.testing.Await;
import dev.tracevault.testing.DuckDbWork;
import dev.tracevault.testing.Outside;
import java.io.File;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The dashboard on the demo's vault, in headless Chromium. */
@Tag("slow")
class DashboardTest {
    private static final String HOSTILE_NAME = "<img/src=x/onerror=document.title='owned'><script>alert(1)</script>";

    @TempDir
    private static Path folder;

    private static ServerHarness server;
    private static ChromeDriver browser;
    private static String url;

    @BeforeAll
    static void openTheDemo() throws Exception {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Outside.program("chromium").toFile())
                .addArguments(
                        "--headless",
                        "--window-size=1400,1000",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
                .setExperimentalOption("prefs", Map.of("download.default_directory", folder.toString()));
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        ChromeDriverService driver = new ChromeDriverService.Builder()
                .usingDriverExecutable(Outside.program("chromedriver").toFile())
                .build();
        String log = ("2026-01-05T09:10:00+00:00 gate sshd[7]: Failed password for " + HOSTILE_NAME
                        + " from 198.51.100.7 port 4000 ssh2\n")
                .repeat(5);
        String login = log.lines().findFirst().orElseThrow().replace("Failed", "Accepted") + "\n";
        server = new ServerHarness(folder).ingestDemo().ingestLog(log + login).start();
        url = "http://127.0.0.1:" + server.port() + "/";
        browser = new ChromeDriver(driver, options);
        browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(60));
    }

    @AfterAll
    static void close() {
        if (browser != null) {
            browser.quit();
        }
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void logIn() throws Exception {
        open("#token=" + ServerHarness.FULL_TOKEN);
        browser.manage().logs().get(LogType.BROWSER);
    }

    @AfterEach
    void keepOneTab() {
        List<String> tabs = List.copyOf(browser.getWindowHandles());
        tabs.stream().skip(1).forEach(tab -> browser.switchTo().window(tab).close());
        browser.switchTo().window(tabs.get(0));
    }

    @Test
    void aFindingLeadsToItsTimelineAndThenToItsPackets() throws Exception {
        assertThat(browser.getCurrentUrl()).doesNotContain(ServerHarness.FULL_TOKEN);
        find("//li[.//*[.='scan-then-login']]//a[.='Timeline']").click();
        find("//button[starts-with(., 'Packets ↓')]").click();

        assertThat(browser.getCurrentUrl()).contains("address=" + Incident.ATTACKER);
        assertThat(Outside.run(
                        "tshark",
                        "-n",
                        "-r",
                        awaitDownload("connection-.*\\.pcap").toString(),
                        "-Y",
                        "http.request",
                        "-T",
                        "fields",
                        "-e",
                        "ip.dst"))
                .containsExactly(Incident.ATTACKER);
    }

    @Test
    void sqlRunsFromTheKeyboardAndGivesAChartAndCsv() throws Exception {
        open("#/sql");
        WebElement editor = find("//textarea");
        editor.clear();
        editor.sendKeys(
                "SELECT outcome, count(*) AS n FROM auth GROUP BY 1 ORDER BY 1", Keys.chord(Keys.CONTROL, Keys.ENTER));

        assertThat(find("//*[@aria-label='Result'][.//canvas]//*[@class='scroll']//tbody")
                        .getText())
                .isEqualToNormalizingWhitespace("accepted 4 failed 48");
        find("//button[.='Download CSV']").click();
        assertThat(awaitDownload("result\\.csv")).hasContent("outcome,n\naccepted,4\nfailed,48");

        open("#/sql?query=SELECT+nonsense");
        assertThat(find("//*[@role='alert']").getText()).contains("nonsense");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "logins",
                "findings",
                "host?address=198.51.100.7",
                "sql?query=SELECT+user_name,count(*)+FROM+auth+GROUP+BY+1"
            })
    void aUserNameWithAScriptStaysText(String page) throws Exception {
        open("#/" + page);

        assertThat(find("//main").getDomProperty("textContent")).contains(HOSTILE_NAME);
        assertThat(browser.executeScript("return document.querySelectorAll('main img, main script').length"))
                .isEqualTo(0L);
        assertThat(browser.getTitle()).endsWith("tracevault");
    }

    @Test
    void draggingOnAChartSetsTheRangeOfEveryPage() throws Exception {
        new Actions(browser).dragAndDropBy(find("//*[@class='u-over']"), 200, 0).perform();
        find("//option[.='Custom']");
        String range = browser.getCurrentUrl().replaceFirst(".*\\?", "");
        find("//aside//a[.='Logins']").click();

        assertThat(range).matches("from=2026-01-05T09:0[78].*&to=2026-01-05T09:1.*");
        assertThat(browser.getCurrentUrl()).endsWith("#/logins?" + range);
    }

    @ParameterizedTest
    @ValueSource(strings = {"overview", "findings", "traffic", "tcp", "web", "logins", "host", "sql", "health"})
    void aPageLoadsWithDataAndWithoutAndBreaksNoPolicy(String page) throws Exception {
        for (String range : List.of("", "?from=2020-01-01&to=2020-01-02")) {
            open("#/" + page + range);
            assertThat(browser.executeScript("return document.querySelector('.error')?.textContent"))
                    .isNull();
        }
        assertThat(browser.manage().logs().get(LogType.BROWSER).getAll())
                .extracting(LogEntry::getMessage)
                .isEmpty();
    }

    @Test
    void aWrongTokenLeadsToTheLoginForm() throws Exception {
        browser.get(url + "#token=a-wrong-token");
        assertThat(find("//*[@role='alert']").getText()).contains("wrong");
        find("//input[@id='token']").sendKeys(ServerHarness.MASKED_TOKEN, Keys.ENTER);
        assertThat(find("//*[@class='notice']").getText()).contains("masks");
    }

    @Test
    void loggingOutEndsEveryTabAndClearsTheSql() throws Exception {
        String first = browser.getWindowHandle();
        open("#/sql?query=SELECT+'was-run'");
        String second = newTab("#/sql");
        find("//textarea").sendKeys(" -- a draft");
        String away = newTab("#/overview");
        find("//h1");
        browser.get("about:blank");

        browser.switchTo().window(first);
        find("//button[.='Log out']").click();
        browser.navigate().refresh();
        requireLoggedOut();
        assertThat(browser.getCurrentUrl()).doesNotContain("was-run");
        browser.switchTo().window(away).navigate().back();
        requireLoggedOut();
        newTab("#/overview");
        requireLoggedOut();
        browser.switchTo().window(second);
        requireLoggedOut();

        find("//input[@id='token']").sendKeys(ServerHarness.MASKED_TOKEN, Keys.ENTER);
        find("//aside//a[.='SQL']").click();
        assertThat(find("//textarea").getDomProperty("value")).doesNotContain("a draft");
    }

    @Test
    void theLatestLoginHoldsInEveryTab() throws Exception {
        String first = browser.getWindowHandle();
        newTab("#token=" + ServerHarness.MASKED_TOKEN);
        requireMasked();
        browser.switchTo().window(first);
        requireMasked();
        newTab("#/logins");
        requireMasked();
    }

    @Test
    void theCancelButtonEndsTheQuery() throws Exception {
        browser.get(url + "#/sql?query=" + URLEncoder.encode(DuckDbWork.ENDLESS, UTF_8));
        DuckDbWork.awaitQueries(1);
        find("//button[.='Cancel']").click();

        assertThat(find("//*[@role='alert']").getText()).contains("cancelled");
        DuckDbWork.awaitQueries(0);
    }

    private static String newTab(String fragment) {
        browser.switchTo().newWindow(WindowType.TAB).get(url + fragment);
        return browser.getWindowHandle();
    }

    private static void requireLoggedOut() {
        find("//input[@id='token']");
        assertThat(storedInTab()).doesNotContain(ServerHarness.FULL_TOKEN);
    }

    private static void requireMasked() {
        assertThat(find("//*[@class='notice']").getText()).contains("masks");
        assertThat(storedInTab()).doesNotContain(ServerHarness.FULL_TOKEN).containsOnlyOnce(ServerHarness.MASKED_TOKEN);
    }

    private static String storedInTab() {
        return String.valueOf(browser.executeScript("return JSON.stringify([sessionStorage, localStorage])"));
    }

    private static void open(String fragment) throws Exception {
        browser.get("about:blank");
        browser.get(url + fragment);
        find("//h1");
        Await.until(
                () -> browser.executeScript("return document.querySelector('[aria-busy]')") == null,
                () -> fragment + " is still loading");
    }

    private static WebElement find(String xpath) {
        return browser.findElement(By.xpath(xpath));
    }

    private static Path awaitDownload(String pattern) throws Exception {
        Supplier<Optional<File>> download = () -> Stream.of(folder.toFile().listFiles())
                .filter(file -> file.getName().matches(pattern) && file.length() > 0)
                .findFirst();
        Await.until(() -> download.get().isPresent(), () -> "nothing was downloaded");
        return download.get().orElseThrow().toPath();
    }
}
