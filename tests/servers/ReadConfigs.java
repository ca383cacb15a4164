import java.io.*;
import java.net.InetSocketAddress;
import java.util.*;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.server.command.FourLetterCommands;
import org.apache.zookeeper.server.quorum.*;

/** For each line of stdin, prints what ZooKeeper makes of it, or "refused". The argument says what the lines are. */
public class ReadConfigs {
    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            try {
                System.out.println(switch (arguments[0]) {
                    case "connect" -> connectString(line);
                    case "server" -> serverLine(line);
                    default -> allowsCons(line);
                });
            } catch (Exception malformed) {
                System.out.println("refused");
            }
        }
    }

    private static String connectString(String line) {
        ConnectStringParser parser = new ConnectStringParser(line);
        return spelt(parser.getServerAddresses()) + " " + Objects.toString(parser.getChrootPath(), "");
    }

    private static String serverLine(String line) throws Exception {
        Properties properties = new Properties();
        properties.load(new StringReader(line + "\nserver.8=v8:1:2\nserver.9=v9:1:2"));
        var members = new TreeMap<>(QuorumPeerConfig.parseDynamicConfig(properties, 3, false, true, null).getAllMembers());
        QuorumPeer.QuorumServer server = members.firstEntry().getValue();
        String client = server.clientAddr == null ? "" : spelt(List.of(server.clientAddr));
        return String.join(" ", "" + server.id, spelt(server.addr.getAllAddresses()),
            spelt(server.electionAddr.getAllAddresses()), server.type.name(), client);
    }

    private static String allowsCons(String line) {
        System.setProperty("zookeeper.4lw.commands.whitelist", line);
        FourLetterCommands.resetWhiteList();
        return "" + FourLetterCommands.isEnabled("cons");
    }

    private static String spelt(Collection<InetSocketAddress> addresses) {
        Set<String> each = new TreeSet<>();
        addresses.forEach(address -> each.add(address.getHostString() + "#" + address.getPort()));
        return String.join(",", each);
    }
}
