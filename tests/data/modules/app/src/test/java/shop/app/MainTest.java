package shop.app;

import org.junit.Assert;
import org.junit.Test;

public class MainTest {
    @Test
    public void sells() {
        Main.main(new String[0]);
        Assert.assertNotNull(Main.order);
    }
}
