import java.io.*;
import java.util.*;

/** For each file on stdin, in Base64 on a line, prints what Java reads: key:value pairs in hex, or "refused". */
public class ReadProperties {
    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        StringBuilder output = new StringBuilder();
        for (String line; (line = input.readLine()) != null; output.append('\n')) {
            Properties properties = new Properties();
            try {
                properties.load(new ByteArrayInputStream(Base64.getDecoder().decode(line)));
            } catch (IllegalArgumentException malformed) {
                output.append("refused");
                continue;
            }
            for (String key : properties.stringPropertyNames()) {
                output.append(hex(key) + ":" + hex(properties.getProperty(key).trim()) + " ");
            }
        }
        System.out.print(output);
    }

    private static String hex(String text) {
        StringBuilder digits = new StringBuilder();
        text.chars().forEach(unit -> digits.append(Integer.toHexString(0x10000 | unit).substring(1)));
        return digits.toString();
    }
}
