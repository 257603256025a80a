# Builds the package on ROS's own Jazzy, and runs `colcon test`. See docs/install.md.
FROM ros:jazzy
SHELL ["/bin/bash", "-c"]
WORKDIR /ws

COPY package.xml src/latent_wm_ros/
RUN apt-get update && rosdep update \
    && rosdep install -y --from-paths src --ignore-src

COPY . src/latent_wm_ros
RUN source /opt/ros/jazzy/setup.bash \
    && make -C src/latent_wm_ros setup \
    && colcon build --cmake-args -DPython3_EXECUTABLE=/ws/src/latent_wm_ros/.venv/bin/python

CMD source install/setup.bash && colcon test && colcon test-result --verbose
