package dev.redlock.internal.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** TLS with the chain and the host name verified, and its set-up from PEM files. */
public final class Tls {

  /** The type of a subject alternative name that is a host name. */
  private static final int DNS_NAME = 2;

  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----[^-]++-----END CERTIFICATE-----");

  private Tls() {}

  /** A context from PEM files. A null argument keeps the JVM's default. */
  public static SSLContext context(
      @Nullable Path trusted, @Nullable Path certificate, @Nullable Path key) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          certificate == null || key == null ? null : keyManagers(certificate, key),
          trusted == null ? null : trustManagers(trusted),
          null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException("The TLS files cannot be used: " + e, e);
    }
  }

  /** Shakes hands, and checks that the server's certificate is trusted and names {@code host}. */
  static Socket secure(Socket plain, String host, @Nullable SSLContext context) throws IOException {
    SSLSocketFactory factory =
        context == null
            ? (SSLSocketFactory) SSLSocketFactory.getDefault()
            : context.getSocketFactory();
    SSLSocket socket = (SSLSocket) factory.createSocket(plain, host, plain.getPort(), true);
    // The JDK's own check refuses every name with '_', which containers often have.
    boolean checkedByJdk = !host.contains("_");
    if (checkedByJdk) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
    }
    socket.startHandshake();
    if (!checkedByJdk) {
      try {
        checkName((X509Certificate) socket.getSession().getPeerCertificates()[0], host);
      } catch (CertificateException e) {
        throw new SSLException(e);
      }
    }
    return socket;
  }

  /** A wildcard stands for the whole first label, and only before two or more labels. */
  private static void checkName(X509Certificate certificate, String host)
      throws CertificateException {
    String wildcard = host.replaceFirst("^[^.]+(?=\\.[^.]+\\.[^.])", "*");
    Collection<List<?>> names = certificate.getSubjectAlternativeNames();
    for (List<?> name : names == null ? List.<List<?>>of() : names) {
      if (name.get(0).equals(DNS_NAME)
          && name.get(1) instanceof String text
          && (text.equalsIgnoreCase(host) || text.equalsIgnoreCase(wildcard))) {
        return;
      }
    }
    throw new CertificateException("No subject alternative DNS name matching " + host + " found");
  }

  private static TrustManager[] trustManagers(Path file)
      throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    for (Certificate certificate : certificates(file)) {
      store.setCertificateEntry("trusted" + store.size(), certificate);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  private static KeyManager[] keyManagers(Path certificateFile, Path keyFile)
      throws IOException, GeneralSecurityException {
    Certificate[] chain = certificates(certificateFile);
    Matcher pem = Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-").matcher(textOf(keyFile));
    if (!pem.find()) {
      throw new InvalidKeySpecException(
          keyFile
              + " has no unencrypted PKCS #8 key; convert it with: openssl pkcs8 -topk8 -nocrypt");
    }
    PrivateKey key =
        KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
            .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.group(1))));
    KeyStore store = emptyStore();
    store.setKeyEntry("client", key, new char[0], chain);
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, new char[0]);
    return factory.getKeyManagers();
  }

  private static Certificate[] certificates(Path file) throws IOException, CertificateException {
    Certificate[] found;
    // The JDK fails on whatever else the file has, such as a key or a byte-order mark.
    String blocks =
        CERTIFICATE.matcher(textOf(file)).results().map(MatchResult::group).collect(joining("\n"));
    byte[] encoded = blocks.isEmpty() ? Files.readAllBytes(file) : blocks.getBytes(ISO_8859_1);
    try {
      found =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(encoded))
              .toArray(new Certificate[0]);
    } catch (CertificateException e) {
      throw new CertificateException(file + " is not a PEM certificate file", e);
    }
    if (found.length == 0) {
      throw new CertificateException(file + " has no certificate");
    }
    return found;
  }

  /** PEM is ASCII, so dropping the zero bytes also reads a file that was saved as UTF-16. */
  private static String textOf(Path file) throws IOException {
    return Files.readString(file, ISO_8859_1).replace("\0", "");
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }
}
