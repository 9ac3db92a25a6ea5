package dev.tracevault.logs.windows;

import dev.tracevault.logs.records.BadRecordException;
import java.io.StringReader;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Reads one {@code Event} element. */
final class EventXml {
    private static final ThreadLocal<XMLInputFactory> FACTORY = ThreadLocal.withInitial(() -> {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        return factory;
    });

    /** Windows writes characters that XML forbids. A client could hide its attempts with one in its name. */
    private static final Pattern FORBIDDEN = Pattern.compile("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F\\uFFFE\\uFFFF]"
            + "|&#(?:x0*(?i:[0-8bcef]|1\\p{XDigit})|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]));");

    private EventXml() {}

    static boolean startsEvent(String text) {
        int end = "<Event".length();
        return text.startsWith("<Event") && text.length() > end && (text.charAt(end) <= ' ' || text.charAt(end) == '>');
    }

    /**
     * Reads no further than the id of an event that is no logon. Some of those have line ends in their data, so that a
     * line holds only their start.
     */
    static WindowsEvent read(String text) {
        if (text.indexOf("<Event ", 1) > 0 || text.indexOf("<Event>", 1) > 0) {
            throw new BadRecordException("line with several Windows events, in a log that began with one a line");
        }
        Map<String, String> system = new HashMap<>();
        Map<String, String> data = new HashMap<>();
        try {
            XMLStreamReader xml = FACTORY.get()
                    .createXMLStreamReader(
                            new StringReader(FORBIDDEN.matcher(text).replaceAll("\uFFFD")));
            while (xml.hasNext() && (!system.containsKey("EventID") || Logon.IDS.contains(system.get("EventID")))) {
                if (xml.next() != XMLStreamConstants.START_ELEMENT) {
                    continue;
                }
                String name = xml.getLocalName();
                switch (name) {
                    case "EventID", "Computer", "EventRecordID" ->
                        system.putIfAbsent(name, xml.getElementText().strip());
                    case "Provider" -> system.putIfAbsent(name, xml.getAttributeValue(null, "Name"));
                    case "TimeCreated" -> system.putIfAbsent(name, xml.getAttributeValue(null, "SystemTime"));
                    case "Data" -> data.putIfAbsent(xml.getAttributeValue(null, "Name"), xml.getElementText());
                    default -> {}
                }
            }
        } catch (XMLStreamException quotesTheRecord) {
            throw new BadRecordException("Windows event that is not well-formed XML");
        }
        return new WindowsEvent(
                system.get("EventID"),
                system.get("Provider"),
                system.get("TimeCreated"),
                false,
                system.get("Computer"),
                system.get("EventRecordID"),
                data::get);
    }
}
