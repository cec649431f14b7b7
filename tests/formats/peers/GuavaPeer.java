// Drives Guava's BloomFilter by the commands that ./start describes.

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Scanner;
import java.util.function.Function;

public final class GuavaPeer<Key> {
    private final Funnel<? super Key> funnel;
    private final Function<String, Key> parse;
    private BloomFilter<Key> filter;
    private List<Key> keys;

    private GuavaPeer(Funnel<? super Key> funnel, Function<String, Key> parse) {
        this.funnel = funnel;
        this.parse = parse;
    }

    private static GuavaPeer<?> forKeyType(String type) {
        return switch (type) {
            case "bytes" -> new GuavaPeer<>(Funnels.byteArrayFunnel(), key -> key.getBytes(UTF_8));
            case "string" -> new GuavaPeer<>(Funnels.stringFunnel(UTF_8), key -> key);
            case "utf16" -> new GuavaPeer<>(Funnels.unencodedCharsFunnel(), key -> key);
            case "int32" -> new GuavaPeer<>(Funnels.integerFunnel(), Integer::valueOf);
            case "int64" -> new GuavaPeer<>(Funnels.longFunnel(), Long::valueOf);
            default -> throw new IllegalArgumentException(type);
        };
    }

    private BloomFilter<Key> read(String path) throws IOException {
        try (var in = new BufferedInputStream(Files.newInputStream(Path.of(path)))) {
            return BloomFilter.readFrom(in, funnel);
        }
    }

    private void write(String path) throws IOException {
        try (var out = new BufferedOutputStream(Files.newOutputStream(Path.of(path)))) {
            filter.writeTo(out);
        }
    }

    private String add() {
        long start = System.nanoTime();
        for (Key key : keys) {
            filter.put(key);
        }
        return Long.toString(System.nanoTime() - start);
    }

    private String check() {
        byte[] answers = new byte[keys.size()];
        long start = System.nanoTime();
        for (int i = 0; i < answers.length; i++) {
            answers[i] = (byte) (filter.mightContain(keys.get(i)) ? '1' : '0');
        }
        return System.nanoTime() - start + " " + new String(answers, UTF_8);
    }

    private String obey(String command, String operand) throws IOException {
        switch (command) {
            case "create" -> {
                String[] numbers = operand.split(" ");
                filter = BloomFilter.create(
                    funnel, Long.parseLong(numbers[0]), Double.parseDouble(numbers[1]));
            }
            case "read" -> filter = read(operand);
            case "write" -> write(operand);
            case "merge" -> filter.putAll(read(operand));
            case "keys" -> keys = Files.readAllLines(Path.of(operand)).stream().map(parse).toList();
            case "add" -> { return add(); }
            case "check" -> { return check(); }
            case "count" -> { return Long.toString(filter.approximateElementCount()); }
            default -> throw new IllegalArgumentException(command);
        }
        return "done";
    }

    public static void main(String[] arguments) throws IOException {
        GuavaPeer<?> peer = forKeyType(arguments[0]);
        System.out.println("ready");
        for (var input = new Scanner(System.in, UTF_8); input.hasNext();) {
            System.out.println(peer.obey(input.next(), input.nextLine().strip()));
        }
    }
}
