import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.zookeeper.*;

/** Sessions of ZooKeeper's own client, which sets its watches again when it reconnects. Each has an ephemeral. */
public class Sessions implements Watcher {
    static final int SESSIONS = 300, ZNODES = 200_000;
    static final AtomicInteger connected = new AtomicInteger(), expired = new AtomicInteger(), fired = new AtomicInteger();
    static final AtomicLong slowestMillis = new AtomicLong();
    long lostAt;

    public void process(WatchedEvent event) {
        long now = System.currentTimeMillis();
        if (event.getType() != Event.EventType.None) {
            fired.incrementAndGet();
        } else if (event.getState() == Event.KeeperState.SyncConnected) {
            connected.incrementAndGet();
            if (lostAt > 0) slowestMillis.accumulateAndGet(now - lostAt, Math::max);
            lostAt = 0;
        } else if (event.getState() == Event.KeeperState.Disconnected && lostAt == 0) {
            lostAt = now;
        } else if (event.getState() == Event.KeeperState.Expired) {
            expired.incrementAndGet();
        }
    }

    static String path(int n) {
        return "/bulk/" + n / 50000 + "/" + n / 5000 % 10 + "/" + n / 500 % 10 + "/" + n % 500;
    }

    public static void main(String[] arguments) throws Exception {
        ZooKeeper[] clients = new ZooKeeper[SESSIONS];
        for (int n = 0; n < SESSIONS; n++) clients[n] = new ZooKeeper(arguments[0], 18000, new Sessions());
        while (connected.get() < SESSIONS) Thread.sleep(50);
        CountDownLatch watching = new CountDownLatch(ZNODES);
        for (ZooKeeper client : clients) {
            client.create("/kafka/member-", null, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL_SEQUENTIAL);
        }
        for (int n = 0; n < ZNODES; n++) {
            clients[n % SESSIONS].exists(path(n), true, (code, path, context, stat) -> watching.countDown(), null);
        }
        watching.await();
        Files.createFile(Path.of(arguments[1], "ready"));
        while (!Files.exists(Path.of(arguments[1], "stop"))) Thread.sleep(50);

        // One watch of each session must still fire.
        for (int n = 0; n < SESSIONS; n++) clients[0].setData(path(n), null, -1);
        for (int tries = 0; fired.get() < SESSIONS && tries < 200; tries++) Thread.sleep(50);
        long members = clients[0].getChildren("/kafka", false).stream().filter(name -> name.startsWith("member-")).count();
        System.out.printf(
            "{\"sessions\": %d, \"expired\": %d, \"ephemerals\": %d, \"watches_fired\": %d, \"slowest_s\": %s}%n",
            SESSIONS, expired.get(), members, fired.get(), slowestMillis.get() / 1000.0);
        System.exit(0);
    }
}
